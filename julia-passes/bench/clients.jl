# Compiles the kernels of the package's CUDA.jl tests with both compilers, for bench/clients.py.
#
#   julia clients.jl DIRECTORY
#
# Writes N.theirs.ptx and N.ours.ptx, and a line of times.tsv, for each kernel.

using CUDACore, KernelAbstractions, Random
using CUDACore: WMMA

const TESTS = joinpath(@__DIR__, "..", "JuliaPasses.jl", "test", "clients")
foreach(name -> include(joinpath(TESTS, name)), ("common.jl", "cuda_kernels.jl", "cuda_programs.jl"))

const RUNS = 3
const Extension = Base.get_extension(JuliaPasses, :JuliaPassesCUDACoreExt)

"The CPU time of this process and of the children that have ended."
function cpu_seconds()::Float64
    return sum((0, -1)) do who
        usage = zeros(Int64, 18)
        @ccall getrusage(who::Cint, usage::Ptr{Int64})::Cint
        usage[1] + usage[3] + (usage[2] + usage[4]) / 1e6
    end
end

function least_time(f::Function)::Float64
    return minimum(1:RUNS) do _
        start = cpu_seconds()
        f()
        cpu_seconds() - start
    end
end

"The jobs that the tests' programs lead to."
function collect_jobs()::Vector{Any}
    jobs = []
    GPUCompiler.compile_hook[] = job -> any(other -> other.source == job.source, jobs) || push!(jobs, job)
    with_side(true) do
        for (_, case) in CASES
            @cuda launch=false case.kernel(map(a -> a isa Array ? CuArray(a) : a, case.arguments)...)
        end
        foreach(program -> last(program)(), PROGRAMS)
    end
    GPUCompiler.compile_hook[] = nothing
    return jobs
end

function measure(directory::String, jobs::Vector{Any})
    # GPUCompiler runs llc as a process, whose start is not a compiler's work.
    llc = GPUCompiler.NVPTX_LLVM_Backend_jll.llc()
    start = least_time(() -> run(pipeline(`$llc --version`; stdout=devnull)))
    open(joinpath(directory, "times.tsv"), "w") do io
        for (n, ours) in enumerate(jobs)
            theirs = Extension.as_theirs(ours)
            write(joinpath(directory, "$n.theirs.ptx"), compile_job(:asm, theirs))
            write(joinpath(directory, "$n.ours.ptx"), compile_job(:asm, ours))
            # What both sides do alike: generate the IR.
            shared = least_time(() -> compile_job(:llvm, Extension.with(theirs; optimize=false, cleanup=false,
                                                                        validate=false, libraries=false)))
            whole = [least_time(() -> compile_job(:asm, job)) for job in (theirs, ours)]
            println(io, join((n, ours.source.def.name, shared, start, whole...), '\t'))
        end
    end
end

isempty(ARGS) || (CUDACore.functional() ? measure(only(ARGS), collect_jobs()) : exit(77))
