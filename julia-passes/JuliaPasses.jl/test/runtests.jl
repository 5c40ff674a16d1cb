using JuliaPasses: JuliaPasses, CompileError, compile, lower_type, run_passes
using Test
import InteractiveUtils

double!(x, n) = (unsafe_store!(x, 2 * unsafe_load(x) + n[2]); nothing)
const DOUBLE = (Ptr{Float32}, NTuple{2,Float32})

@noinline twice(v) = 2v
call!(x) = (unsafe_store!(x, twice(unsafe_load(x))); nothing)

@noinline maybe(v) = v < 0 ? nothing : v
optional!(x) = (unsafe_store!(x, something(maybe(unsafe_load(x)), 0f0)); nothing)

unstable = 1f0
@inline scaled(v) = unstable * v
dispatch!(x) = (unsafe_store!(x, scaled(1f0)::Float32); nothing)

external!(x) = (unsafe_store!(x, ccall("extern j1_halve_32", llvmcall, Float32, (Float32,), unsafe_load(x))); nothing)
const HALVE = "define float @j1_halve_32(float %x) {\n  %r = fmul float %x, 0.5\n  ret float %r\n}\n"

function message_of(action)
    try
        action()
    catch error
        error isa CompileError && return sprint(showerror, error)
        rethrow()
    end
    return "no error"
end

host_ir(f, types; color=false, options...) =
    sprint(io -> InteractiveUtils.code_llvm(io, f, types; raw=true, dump_module=true, optimize=false, options...);
           context=:color => color)

@testset "compile" begin
    ptx = compile(double!, DOUBLE)
    @test ptx isa String
    @test occursin(".target sm_90", ptx) && occursin(".entry double_(", ptx)
    @test compile(double!, Tuple{DOUBLE...}) == ptx
    @test compile(call!, (Ptr{Float32},); opt_level=0) == compile(call!, (Ptr{Float32},); opt_level=0)
    @test occursin(".entry other(", compile(double!, DOUBLE; name="other"))
    # This looks like a symbol with Julia's counter.
    @test occursin(".entry julia_set_64(", compile(double!, DOUBLE; name="julia_set_64"))
    @test occursin(r"\.maxntid 96\b", compile(double!, DOUBLE; max_threads=96))
    @test occursin(".version 8.1", compile(double!, DOUBLE; features="+ptx81"))
    @test occursin(".entry", compile(() -> nothing, ()))

    object = compile(double!, DOUBLE; target="gfx90a")
    # A shared object for AMDGPU.
    @test object[1:4] == b"\x7fELF" && object[17] == 3 && object[19] == 224
    @test compile(host_ir(double!, DOUBLE); target="gfx90a")[17] == 3
    @test compile(optional!, (Ptr{Float32},); target="gfx1100")[17] == 3

    if Libc.Libdl.dlsym(JuliaPasses.library(), :LLVMInitializeSPIRVTarget; throw_error=false) === nothing
        @test occursin("no target", message_of(() -> compile(double!, DOUBLE; target="spirv64")))
    else
        @test compile(double!, DOUBLE; target="spirv64")[1:4] == b"\x03\x02\x23\x07"
    end
end

@testset "a callee that is redefined" begin
    @test !occursin("0f40400000", compile(call!, (Ptr{Float32},)))
    @eval @noinline twice(v::Float32) = 3v
    @test occursin("0f40400000", compile(call!, (Ptr{Float32},)))
end

@testset "libraries" begin
    types = (Ptr{Float32},)
    @test occursin("halve", message_of(() -> compile(external!, types; target="gfx90a")))
    @test occursin("0f3F000000", compile(external!, types; libraries=[codeunits(HALVE)]))
    mktemp() do path, _
        write(path, HALVE)
        @test occursin("0f3F000000", compile(external!, types; libraries=path))
    end
    @test occursin("cannot link", message_of(() -> compile(external!, types; libraries=[b"nonsense"])))
end

@testset "damaged bitcode" begin
    types = (Ptr{Float32},)
    bitcode = JuliaPasses.with_code_object_version(HALVE)
    ptx = compile(external!, types; libraries=[codeunits(HALVE)])
    # A client's bitcode, which Julia has just written, stays in this process.
    own = JuliaPasses.with_code_object_version(host_ir(double!, DOUBLE))
    @test occursin(".entry", JuliaPasses.compile_ir(own, "own", JuliaPasses.NATIVE; target="sm_90").content)
    @test isempty(JuliaPasses.IDLE_WORKERS)
    @test compile(external!, types; libraries=[bitcode]) == ptx
    worker = only(JuliaPasses.IDLE_WORKERS)
    @test_logs (:warn, r"throws") compile(() -> error("always"), (); libraries=[bitcode])
    @test compile(own; target="gfx90a")[17] == 3
    @test only(JuliaPasses.IDLE_WORKERS) === worker

    # An interrupt ends the worker, whose reply would otherwise go to the next request.
    if Sys.islinux()
        run(`sh -c "kill -STOP $(getpid(worker))"`)
        waiting = @async compile(external!, types; libraries=[bitcode])
        timedwait(() -> isempty(JuliaPasses.IDLE_WORKERS), 60)
        sleep(0.2)
        schedule(waiting, InterruptException(); error=true)
        @test_throws "InterruptException" wait(waiting)
        @test !process_running(worker) && isempty(JuliaPasses.IDLE_WORKERS)
        @test compile(external!, types; libraries=[bitcode]) == ptx
        worker = only(JuliaPasses.IDLE_WORKERS)
    end

    # The bitcode is not blamed for a worker that something else has ended.
    kill(worker)
    @test compile(external!, types; libraries=[bitcode]) == ptx
    @test occursin(r"LLVM crashed.*\nHint: the bitcode of input",
                   message_of(() -> run_passes(bitcode, "trigger-crash-module")))

    # The first damage to one byte, after the identification, that LLVM does not survive.
    damaged = (setindex!(copy(bitcode), bitcode[index] ⊻ mask, index) for mask in (0xff, 0x55, 0x10)
               for index in 37:length(bitcode))
    crashes(action) = occursin("LLVM crashed", message_of(action))
    fatal = first(bytes for bytes in damaged if crashes(() -> compile(external!, types; libraries=[bytes])))
    mktempdir() do directory
        cd(directory) do
            write("sound.bc", bitcode)
            write("fatal.bc", fatal)
            @test occursin("the bitcode of fatal.bc", message_of(() -> compile(external!, types; libraries="fatal.bc")))
            @test crashes(() -> compile(external!, types; options="link=fatal.bc"))
        end
        @test compile(external!, types; libraries=[bitcode]) == ptx
        # That worker has started elsewhere, and has to follow.
        @test cd(() -> compile(external!, types; options="link=sound.bc"), directory) == ptx
    end
end

@testset "a library without the passes" begin
    other = Libc.Libdl.dlpath(JuliaPasses.julias_llvm())
    withenv("JULIA_PASSES_LIBRARY" => other) do
        @test_throws "$other lacks the Julia passes" JuliaPasses.open_library()
    end
end

@testset "refusals" begin
    trace = r"the global `unstable` is not a constant\nStacktrace:\n \[1\] scaled\n   @ .*runtests.jl:\d+\n \[2\] dispatch!\n"
    @test occursin(trace, message_of(() -> compile(dispatch!, (Ptr{Float32},))))
    @test occursin("must return nothing", message_of(() -> compile(twice, (Float32,))))
    @test occursin("unknown processor 'sm_1'", message_of(() -> compile(double!, DOUBLE; target="sm_1")))
    @test occursin("unknown processor 'h100'", message_of(() -> compile(double!, DOUBLE; target="h100")))
    @test occursin("unknown feature '+x'", message_of(() -> compile(double!, DOUBLE; features="+x")))
    @test occursin("level must be", message_of(() -> compile(double!, DOUBLE; opt_level=4)))
    @test_throws MethodError compile(double!, (Int,))
    @test_throws ArgumentError compile(twice, (Real,))
    @test_logs (:warn, r"throws") compile(() -> error("always"), ())
end

@testset "views" begin
    view(f; options...) = sprint(io -> f(io, double!, DOUBLE; options...))
    before, after = view(JuliaPasses.code_llvm; optimize=false), view(JuliaPasses.code_llvm)
    @test occursin("addrspace(11)", before) && !occursin("addrspace(11)", after)
    @test occursin("ptx_kernel", after)
    @test occursin(".entry double_(", compile(before))
    @test occursin("s_endpgm", view(JuliaPasses.code_native; target="gfx90a"))
end

@testset "run_passes" begin
    ir = host_ir(Ref, (Int,))
    @test occursin("@julia.gc_alloc_obj(", run_passes(ir, "instcombine"))
    lowered = run_passes(ir, "julia<level=2>")
    @test occursin(r"call .*@ijl_gc_\w+_alloc", lowered) && !occursin("julia.runtime", lowered)
    @test occursin("julia.lowered", run_passes(host_ir(double!, DOUBLE), "julia-device"; target="sm_80"))
    @test occursin("unknown pass name", message_of(() -> run_passes(ir, "nonsense")))
    # This is a fatal error to LLVM.
    loop = "define void @f() {\n  br label %l\nl:\n  br label %l\n}\n"
    before = compile(double!, DOUBLE)
    for _ in 1:3
        @test occursin("MemorySSA", message_of(() -> run_passes(loop, "loop(licm)")))
        @test compile(double!, DOUBLE) == before
    end
    # The facts of this Julia must not serve another.
    other = VERSION.minor == 11 ? "1.13.0" : "1.11.0"
    @test occursin("fact is missing", message_of(() -> run_passes(ir, "jl-lower-ptls<julia=$other>")))
end

@testset "a callback takes no lock" begin
    # Another task holds the lock for as long as the compilation, which warns, takes.
    held, done = Base.Event(), Base.Event()
    holder = @async @lock JuliaPasses.LIBRARY_LOCK (notify(held); wait(done))
    wait(held)
    work = @async @test_logs (:warn, r"throws") compile(() -> error("again"), ())
    @test timedwait(() -> istaskdone(work), 120) === :ok
    notify(done)
    foreach(wait, (holder, work))
end

@testset "in a package that is precompiled" begin
    mktempdir() do directory
        mkpath(joinpath(directory, "User", "src"))
        write(joinpath(directory, "User", "src", "User.jl"), """
            module User
            import JuliaPasses
            const IR = JuliaPasses.run_passes("define void @f() {\\n ret void\\n}", "dce")
            const FROM_BITCODE = JuliaPasses.run_passes(JuliaPasses.with_code_object_version(IR), "dce")
            end""")
        separator = Sys.iswindows() ? ';' : ':'
        paths = ("JULIA_LOAD_PATH" => join([directory, pkgdir(JuliaPasses), "@stdlib"], separator),
                 "JULIA_DEPOT_PATH" => join([joinpath(directory, "depot"); DEPOT_PATH], separator))
        code = "Base.compilecache(Base.identify_package(\"User\")); import User; print(User.FROM_BITCODE)"
        @test occursin("@f()", read(addenv(`$(Base.julia_cmd()) --startup-file=no -e $code`, paths...), String))
    end
end

@testset "input as people save it" begin
    ir = host_ir(double!, DOUBLE)
    ptx = compile(ir)
    utf16(text) = collect(reinterpret(UInt8, transcode(UInt16, "\ufeff" * text)))
    @test compile(utf16(replace(ir, "\n" => "\r\n"))) == ptx
    @test compile("\ufeff" * ir) == ptx
    @test compile("julia> code_llvm(double!,\n       DOUBLE)\n$ir\njulia> ") == ptx
    colored = host_ir(double!, DOUBLE; color=true)
    @test occursin('\e', colored)
    @test compile(colored) == compile(replace(colored, r"\e\[\d+m" => ""))
    for (options, cause) in ((raw=false,) => "without raw=true", (dump_module=false,) => "without its module",
                             (raw=false, dump_module=false) => "without its module",
                             (optimize=true,) => "already optimized")
        wrong = host_ir(double!, DOUBLE; options...)
        for action in (() -> compile(wrong), () -> run_passes(wrong, "julia<level=2>"))
            @test occursin(Regex("$cause.*\nHint: call code_llvm with raw=true"), message_of(action))
        end
    end
    @test occursin("empty", message_of(() -> compile("")))
    @test occursin("truncated", message_of(() -> compile(JuliaPasses.with_code_object_version(ir)[1:400])))
    @test occursin("newer LLVM", message_of(() -> compile(replace(ir, "noundef" => "future"))))
end

@testset "facts" begin
    facts = JuliaPasses.runtime_facts()
    @test facts["julia"] == string(VERSION)
    @test facts["task-gcstack"] == unsafe_load(cglobal(:jl_task_gcstack_offset, Cint))
    mktempdir() do directory
        path = joinpath(directory, "facts.json")
        write(path, "old")
        JuliaPasses.write_facts(path)
        @test read(path, String) == sprint(JuliaPasses.write_facts)
        @test_throws SystemError JuliaPasses.write_facts(joinpath(directory, "missing", "facts.json"))
        @test readdir(directory) == ["facts.json"]
    end
end

struct Pair2{A,B}; a::A; b::B; end
struct List; next::Union{Nothing,List}; end
struct Partial; a::Int; b::Any; Partial() = new(0); end
primitive type Bits24 24 end

@testset "types" begin
    context = JuliaPasses.@host LLVMContextCreate()::Ptr{Cvoid}
    function julias(@nospecialize T)
        boxed = Ref(false)
        type = @ccall jl_type_to_llvm(T::Any, context::Ptr{Cvoid}, boxed::Ref{Bool})::Ptr{Cvoid}
        text = unsafe_string(JuliaPasses.@host LLVMPrintTypeToString(type::Ptr{Cvoid})::Cstring)
        return (llvm=replace(text, r"(\{\}|i8)( addrspace\(\d+\))?\*" => s"ptr\2"), boxed=boxed[])
    end
    types = Any[Union{}, Type{Union{}}, Nothing, Bool, Char, Int128, Float16, Bits24, Ptr{Int}, Core.LLVMPtr{Int8,1}, Any,
                String, Vector{Int}, Base.RefValue{Int}, Union{Int,Nothing}, Union{String,Int}, UnionAll, ComplexF64,
                Some{Any}, List, Partial, NTuple{4,VecElement{Float32}}, VecElement{Union{String,Int}},
                @NamedTuple{a::Int, b::Int}]
    isdefined(Core, :MemoryRef) && append!(types, Core.MemoryRef{T} for T in (Any, Int, Nothing, Union{Int,Nothing}))
    isdefined(Core, :MemoryRef) && push!(types, Core.AtomicMemoryRef{Union{Int,Nothing}})
    push!(types, Core.TypeofBottom, Union{Int,Type{Union{}}})
    for T in types[2:end]
        push!(types, Pair2{Int8,T})
    end
    for T in types
        @test (string(T), lower_type(T)) == (string(T), julias(T))
    end
end
