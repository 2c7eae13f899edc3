-- tlua.mpi, in jobs on this machine. spec/support/mpi_ranks.lua checks the values.

local device = require "spec.support.device"
local jobs = require "spec.support.mpi"
local process = require "spec.support.process"

local ENVIRONMENT, launch = jobs.environment, jobs.launch

local function run(ranks, code)
  return launch(ranks, process.tlua, "-l", "mpi=tlua.mpi", "-e", code)
end

local function output_of(result)
  assert.equal(0, result.status, result.stderr)
  return result.stdout
end

describe("tlua.mpi", function()
  local CASES, DEVICE = "spec/support/mpi_ranks.lua", device.is_gpu and "cuda" or "cpu"

  it("gives the right values on three ranks", function()
    assert.equal("14 cases passed on 3 ranks\n", output_of(launch(3, process.tlua, CASES, DEVICE)))
  end)

  if device.is_gpu then return end

  it("is one rank without mpirun, and then loads no MPI", function()
    assert.equal("14 cases passed on 1 ranks\n", output_of(process.run {process.tlua, CASES}))
    assert.equal("nil\n", output_of(process.run {process.tlua, "-l", "tlua.mpi", "-e",
      "print(io.open('/proc/self/maps'):read('a'):find('libmpi'))"}))
  end)

  it("ends the job with the message of a rank's error", function()
    local result = run(2, "if mpi.rank() == 2 then error('no such data') end while true do end")
    assert.equal(1, result.status)
    assert.matches("no such data", result.stderr)
  end)

  it("ends the job with the status that a rank exits with", function()
    assert.equal(7, run(2, "if mpi.rank() == 1 then os.exit(7) end mpi.barrier()").status)
  end)

  it("tells those that wait for a rank that it has ended", function()
    local result = run(2, "if mpi.rank() == 2 then return end mpi.allreduce(tl.ones(100000))")
    assert.equal(1, result.status)
    assert.matches("%(command line%):1: allreduce: rank 2 has ended without making this call",
      result.stderr)
    assert.equal("false\t(command line):1: barrier: rank 1 has ended without making this call\n",
      output_of(run(2, "if mpi.rank() == 1 then os.exit(0) end print(pcall(mpi.barrier))")))
  end)

  it("leaves MPI to a host that has initialised it", function()
    local host <close> = process.temporary_file()
    output_of(process.run {"mpicc", "-shared", "-fPIC", "-xc", "-", "-o", host.path, stdin = [[
      #include <mpi.h>
      int start(void *L) { return MPI_Init(0, 0); }
      int finish(void *L) { return MPI_Finalize(); }]]})
    assert.equal("3\tfalse\t(command line):5: barrier: MPI has been finalised\n",
      output_of(launch(2, process.tlua, "-e", ([[
        package.loadlib(%q, "start")()
        local mpi = require "tlua.mpi"
        local total = mpi.allreduce(mpi.rank())
        package.loadlib(%q, "finish")()
        if mpi.rank() == 1 then print(total, pcall(mpi.barrier)) end
      ]]):format(host.path, host.path))))
  end)

  it("shares out the cores, unless TLUA_THREADS is set", function()
    local SHOW = [[local all = require "tlua.mpi".gather(tl.threads(), 1)
      if all then print(all[1]) end]]
    local cores = tonumber(output_of(process.run {process.tlua, "-e", SHOW, env = ENVIRONMENT}))
    local function threads(...) return tonumber(output_of(launch(...))) end
    assert.equal(cores, threads(1, process.tlua, "-e", SHOW))
    assert.equal(math.max(1, cores // 2), threads(2, "--bind-to", "none", process.tlua, "-e", SHOW))
    assert.equal(1, threads(1, "--bind-to", "hwthread", process.tlua, "-e", SHOW))
    assert.equal(5, threads(2, "-x", "TLUA_THREADS=5", process.tlua, "-e", SHOW))
  end)

  it("runs the halo example to the figures of a loop over one plate", function()
    local ROWS, STEPS, plate = 20, 30, {}
    local function heat_at(row, column) return plate[row] and plate[row][column] or 0 end
    for row = 6, 10 do plate[row] = {[6] = 100, [7] = 100, [8] = 100, [9] = 100, [10] = 100} end
    local hottest, total
    for _ = 1, STEPS do
      local new = {}
      hottest, total = 0, 0
      for i = 1, ROWS do
        new[i] = {}
        for j = 1, ROWS do
          new[i][j] = (heat_at(i, j) + heat_at(i - 1, j) + heat_at(i + 1, j) + heat_at(i, j - 1)
            + heat_at(i, j + 1)) / 5
          hottest, total = math.max(hottest, new[i][j]), total + new[i][j]
        end
      end
      plate = new
    end
    local figures = ("hottest %.6f, mean %.6f"):format(hottest, total / ROWS ^ 2)
    local example = {process.tlua, "examples/08_halo.lua", ROWS, STEPS}
    assert.matches(figures, output_of(process.run(example)), 1, true)
    assert.matches(figures, output_of(launch(3, table.unpack(example))), 1, true)
  end)
end)
