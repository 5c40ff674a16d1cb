# What the tests of both clients share. They run in an environment that has the client.

using Test
import GPUCompiler, JuliaPasses

"Calls `f` with our compiler or the client's own."
function with_side(f, ours::Bool)
    ours ? JuliaPasses.enable() : JuliaPasses.disable()
    try
        return f()
    finally
        JuliaPasses.disable()
    end
end

on_both_sides(f) = (with_side(f, false), with_side(f, true))

make_job(f, types, config) = GPUCompiler.CompilerJob(GPUCompiler.methodinstance(typeof(f), Base.to_tuple_type(types)), config)

compile_job(output::Symbol, job) = GPUCompiler.JuliaContext(_ -> first(GPUCompiler.compile(output, job)))

struct Point
    x::Float32
    y::Float32
end

struct Padded
    a::Int8
    b::Float64
    c::Int16
end

mutable struct Counter
    n::Int
end

@noinline bump!(counter::Counter) = counter.n += 1
@noinline load_checked(a, i) = a[i]
