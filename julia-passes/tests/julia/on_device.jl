# Runs the rows of the manual's table, and the examples' own code, through the CUDA driver.

using Test

module Driver
include("../../examples/launch.jl")
end
using .Driver: CUDA, JuliaPasses, barrier, download, global_x, shared, thread_x, upload

include("../../JuliaPasses.jl/test/language.jl")

target = Driver.open_gpu()

function apply!(f, out, inputs)
    i = global_x()
    i <= length(out) && @inbounds out[i] = f(inputs[i])::Int
    return
end

function on_device(f, inputs=INPUTS; settings...)
    out = upload(zero(inputs))
    Driver.launch(apply!, f, out, upload(inputs); target, count=length(inputs), block=32, settings...)
    return download(out)
end

"A failed assertion ends the context."
function reset()
    @ccall CUDA.cuDevicePrimaryCtxReset_v2(0::Cint)::Cint
    Driver.open_gpu()
end

@testset "$(r.name)" for r in ROWS
    isempty(ARGS) || occursin(ARGS[1], r.name) || continue
    @testset "$f at level $opt_level" for f in r.runs, opt_level in (0, 2)
        @test on_device(f; opt_level, options="no-warn-of-heap") == f.(INPUTS)
    end
    @testset "$text" for (f, text) in r.prints
        printed, thrown = capture(() -> on_device(f))
        reset()
        @test thrown isa ErrorException && occursin(text, printed) || (println(printed, thrown); false)
    end
    @testset "$text" for (f, text) in r.refuses
        _, thrown = capture(() -> on_device(f))
        message = thrown isa JuliaPasses.CompileError ? sprint(showerror, thrown) : string(thrown)
        @test explains(message, text) || (println(message); false)
    end
end

@testset "the heap" begin
    @testset "$f needs none" for f in ON_THE_STACK
        @test_logs on_device(f)
    end
    @test_logs (:warn, r"allocates an object of type Link .* from listed at .*language.jl:\d+") match_mode=:any on_device(listed)

    # This holds the lists of one launch, and an object for an eighth of the threads of the next.
    small = "no-warn-of-heap;heap=32768"
    @test on_device(listed; options=small, times=20) == listed.(INPUTS)
    @test on_device(i -> prepend(i, nothing, nothing).value, collect(1:8192); options=small) == 1:8192
    @test occursin("OutOfMemoryError", first(capture(() -> on_device(listed, [2000]; options=small))))
    reset()
end

function exchange!(out, values)
    i = thread_x()
    shared(eltype(out), Val(:tile), Val((8,)))[i] = values[i] * im
    barrier()
    out[i] = shared(eltype(out), Val(:tile), Val((8,)))[9-i]
    return
end

@testset "the examples" begin
    values = ComplexF32.(1:8, 11:18)
    out = upload(zero(values))
    Driver.launch(exchange!, out, upload(values); target, count=8, block=8)
    @test download(out) == reverse(values) .* im
end
