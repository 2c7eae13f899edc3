// Reads a CUBIN, which is an ELF file. The driver API gives no size, so its offsets are trusted.
#include "driver/driver.h"

#include <elf.h>

// The image need not be aligned.
static Elf64_Ehdr header_of(const void *image) {
  Elf64_Ehdr header;
  memcpy(&header, image, sizeof header);
  return header;
}

static Elf64_Shdr section_of(const void *image, size_t index) {
  Elf64_Shdr section;
  const char *table = (const char *)image + header_of(image).e_shoff;
  memcpy(&section, table + index * sizeof section, sizeof section);
  return section;
}

bool is_cubin(const void *image) {
  return strncmp(image, ELFMAG, SELFMAG) == 0 && header_of(image).e_machine == EM_CUDA;
}

// Version 8 of the ABI moved the architecture up a byte.
int cubin_architecture(const void *image) {
  Elf64_Ehdr header = header_of(image);
  return (int)(header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff);
}

// The section ends each line with a zero.
static char *joined_lines(const char *lines, size_t size) {
  char *text = zeroed(size + 1);
  for (size_t index = 0; index < size; index++) text[index] = lines[index] ? lines[index] : '\n';
  return text;
}

char *cubin_ptx(const void *image) {
  Elf64_Ehdr header = header_of(image);
  const char *bytes = image, *names = bytes + section_of(image, header.e_shstrndx).sh_offset;
  for (size_t index = 0; index < header.e_shnum; index++) {
    Elf64_Shdr section = section_of(image, index);
    if (strcmp(names + section.sh_name, ".nv_debug_ptx_txt") == 0)
      return joined_lines(bytes + section.sh_offset, section.sh_size);
  }
  return NULL;
}
