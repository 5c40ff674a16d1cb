# Tries the code that depends on Julia's internals as other Julias would meet it.
#
#   julia internals.jl INTERNALS FACTS_SCRIPT
using Test

const INTERNALS, FACTS_SCRIPT = read.(ARGS, String)

function edited(text, change::Pair)
    occursin(first(change), text) || error("the text lacks $(first(change))")
    return replace(text, change)
end

function internals_of(version)
    text = edited(INTERNALS, "module Internals\n" => "module Internals\nconst VERSION = $(repr(version))\n")
    scope = Module()
    include_string(scope, text)
    return Base.invokelatest(getglobal, scope, :Internals)
end

measure(script) = Dict(include_string(Module(), script))

@testset "an unknown code generator is not called" begin
    instance = first(Base.specializations(which(+, (Int, Int))))
    for version in (v"1.9.4", v"1.12.0-DEV.900", v"1.14.0-DEV.2640", v"1.15.0-DEV.1", v"2.0.0")
        internals = internals_of(version)
        message = "Julia $version is not known"
        @test_throws message @invokelatest internals.new_context()
        @test_throws message @invokelatest internals.emit_native(instance, UInt(1), C_NULL)
    end
    internals = internals_of(VERSION)
    for version in (v"1.10.0", v"1.11.9", v"1.12.7-DEV", v"1.13.0-rc1", v"1.14.0-DEV.2641", v"1.14.0-beta1")
        @test @invokelatest internals.is_known(version)
    end
end

@testset "facts" begin
    @test_throws "Julia 1.16.0 is not known" measure("const VERSION = v\"1.16\"\n" * FACTS_SCRIPT)
    # Only the measurements under test, since each takes a while.
    only_with(name) = edited(FACTS_SCRIPT, r"for measure in \(.*\)" => "for measure in ($name,)")
    @test_throws "cannot measure `pools`" measure(edited(only_with("pools"), "_classify_pools" => "_gone"))
    # A build for Tracy has one more word between the two fields.
    exact = measure(only_with("task"))
    offset = "unsafe_load(cglobal(:jl_task_ptls_offset, Cint))"
    shifted = measure(edited(only_with("task"), offset => "($offset - W)"))
    @test shifted["task-ptls"] == exact["task-ptls"] - sizeof(Int)
    @test shifted["task-eh"] == exact["task-eh"]
end
