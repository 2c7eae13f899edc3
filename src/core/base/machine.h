/* What the machine, or the container on it, lets this process use. */
#ifndef TL_BASE_MACHINE_H
#define TL_BASE_MACHINE_H

#include <stddef.h>

size_t tl_machine_memory(void);
int tl_machine_cores(void);

#endif
