# Prints the median CPU seconds of a warm `compile` of saxpy, the growth of the resident set in MB, and
# whether many threads give the bytes of one. ARGS are the counts of warming and measured compilations.
import JuliaPasses

const TARGET = :ptx
include("../examples/device.jl")
include("../examples/kernels.jl")

function resident_megabytes()
    GC.gc()
    return parse(Int, split(read("/proc/self/statm", String))[2]) * @ccall(getpagesize()::Cint) / 2^20
end

function cpu_seconds(action)
    start = @ccall clock()::Clong
    action()
    return (@ccall(clock()::Clong) - start) / 1e6
end

function main(warm_up, count)
    saxpy() = JuliaPasses.compile(saxpy!, (F, F, Float32))
    foreach(_ -> saxpy(), 1:warm_up)
    before = resident_megabytes()
    times = sort!([cpu_seconds(saxpy) for _ in 1:count])
    growth = resident_megabytes() - before

    varied(i) = JuliaPasses.compile(KERNELS[i%3+1]...; target=isodd(i ÷ 4) ? "sm_90" : "sm_80",
                                    opt_level=i % 4, max_threads=32 * (i % 7 + 1))
    jobs = 1:8Threads.nthreads()
    same = fetch.([Threads.@spawn(varied(i)) for i in jobs]) == varied.(jobs)
    println(times[end÷2], ' ', growth, ' ', same)
end

main(parse.(Int, ARGS)...)
