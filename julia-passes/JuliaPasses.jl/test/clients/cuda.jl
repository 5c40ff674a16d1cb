# CUDA.jl gets from us what it gets from its own compiler. `compile` needs no GPU, and `launch` does.

using CUDACore, KernelAbstractions, Random
using CUDACore: WMMA

include("common.jl")
include("cuda_kernels.jl")
module Language
include("../language.jl")
end

function config(; name=nothing, always_inline=false, debug_level=nothing, settings...)
    target = GPUCompiler.PTXCompilerTarget(; cap=v"9.0", ptx=v"8.8", debuginfo=true, settings...)
    params = CUDACore.CUDACompilerParams(; sm=CUDACore.SMVersion(v"9.0"), ptx=v"8.8")
    level = debug_level === nothing ? (;) : (; debug_level)
    return GPUCompiler.CompilerConfig(target, params; name, always_inline, level...)
end

ptx_of(f, types; settings...) = compile_job(:asm, make_job(f, types, config(; settings...)))
our_ptx(f, types; settings...) = with_side(() -> ptx_of(f, types; settings...), true)

device_type(a::Array{T,N}) where {T,N} = CuDeviceArray{T,N,CUDACore.AS.Global}
device_type(other) = typeof(other)

"The size and the alignment of each parameter of each entry."
function parameters(ptx::String)
    function layout(found)
        size = parse(Int, found[2]) ÷ 8
        return (size * parse(Int, something(found[3], "1")), parse(Int, something(found[1], string(size))))
    end
    pattern = r"\.param (?:\.align (\d+) )?\.[a-z](\d+) [^\[,\n]+(?:\[(\d+)\])?"
    entries = eachmatch(r"\.entry (\S+?)\s*\((.*?)\)"s, ptx)
    return Dict(entry[1] => layout.(eachmatch(pattern, entry[2])) for entry in entries)
end

const Floats = device_type(Float32[])

no_field!(a, p) = (length(a) > 0 && (a[1] = p.z); nothing)
no_method!(a, p) = (length(a) > 0 && (a[1] = p + 1); nothing)
no_global!(a, p) = (length(a) > 0 && (a[1] = misspelt); nothing)
message!(a, x) = (x > 0 && error("bad $x"); a[1] = x; nothing)
window!(a, r) = (a[1] = maximum(view(a, r)); nothing)
axpy!(a, x) = (@inbounds a[1] = a[2] * x + a[3]; nothing)
divide!(a, x) = (@inbounds a[1] /= x; nothing)
checked!(a, i) = (a[1] = load_checked(a, i); nothing)

function test_compiling()
    @testset "the parameters of $name" for (name, case) in CASES
        theirs, ours = parameters.(on_both_sides(() -> ptx_of(case.kernel, device_type.(case.arguments))))
        @test ours == theirs && !isempty(ours)
    end

    @testset "$f is rejected" for f in (no_field!, no_method!, no_global!)
        @test_throws GPUCompiler.InvalidIRError our_ptx(f, (Floats, Point))
    end
    @test_throws "misspelt" our_ptx(no_global!, (Floats, Point))
    @test_throws GPUCompiler.KernelError our_ptx(axpy!, (Floats, Counter))

    @testset "only we compile $f" for (f, type) in ((message!, Int), (window!, UnitRange{Int}))
        @test_throws GPUCompiler.InvalidIRError ptx_of(f, (Floats, type))
        @test occursin(".entry", our_ptx(f, (Floats, type)))
    end

    @testset "keywords" begin
        @test occursin(".entry chosen(", our_ptx(axpy!, (Floats, Float32); name="chosen"))
        @test occursin("fma.rn.f32", our_ptx(axpy!, (Floats, Float32)))
        @test occursin(".maxntid 64", our_ptx(axpy!, (Floats, Float32); maxthreads=64))
        @test occursin(".reqntid 64", our_ptx(axpy!, (Floats, Float32); minthreads=64))
        @test occursin(".minnctapersm 2", our_ptx(axpy!, (Floats, Float32); blocks_per_sm=2))
        @test occursin(".maxnreg 40", our_ptx(axpy!, (Floats, Float32); maxregs=40))
        @test occursin("div.rn.f32", our_ptx(divide!, (Floats, Float32)))
        @test occursin("div.approx.ftz.f32", our_ptx(divide!, (Floats, Float32); fastmath=true))
        @test occursin("rcp.approx.ftz.f64", our_ptx(divide!, (device_type(Float64[]), Float64); fastmath=true))
        @test occursin(r"\.func .*load_checked", our_ptx(checked!, (Floats, Int)))
    end

    @testset "an atomic function has no fence" begin
        count!(a, x) = (CUDACore.atomic_add!(pointer(a), x); nothing)
        found = [m.match for m in eachmatch(r"\b(atom|fence|membar)\.\S+", our_ptx(count!, (Floats, Float32)))]
        @test found == ["atom.global.add.f32"]
    end

    hasfield(GPUCompiler.CompilerConfig, :debug_level) && @testset "debug level $debug_level" for debug_level in 0:2
        ptx = our_ptx(checked!, (Floats, Int); debug_level)
        @test occursin("gpu_report_exception", ptx) == (debug_level > 0)
        @test occursin("gpu_report_exception_frame", ptx) == (debug_level == 2)
    end

    @testset "an unknown version" begin
        known = last(first(Base.get_extension(JuliaPasses, :JuliaPassesCUDACoreExt).VERSIONS))
        saved = splice!(known, eachindex(known), [v"0.1"])
        @test_throws "does not know CUDACore $(pkgversion(CUDACore)), only 0.1" JuliaPasses.enable()
        @test !JuliaPasses.isenabled()
        copy!(known, saved)
    end

    @testset "reflection" begin
        show_llvm() = sprint(io -> GPUCompiler.code_llvm(io, make_job(axpy!, (Floats, Float32), config()); dump_module=true))
        @test occursin.("julia.lowered", on_both_sides(show_llvm)) == (false, true)
    end
end

to_host(a::CuArray) = Array(a)
to_host(other) = other

function agree(name, theirs, ours)
    startswith(name, "fused") || return isequal(theirs, ours)
    tolerance(a) = 8eps(real(eltype(a)))
    return theirs isa Tuple ? all(agree.(name, theirs, ours)) : all(isapprox.(theirs, ours; rtol=tolerance(ours)))
end

function launch(case::Case)
    arguments = map(a -> a isa Array ? CuArray(a) : a, case.arguments)
    @cuda threads=case.threads blocks=case.blocks case.kernel(arguments...)
    return to_host.(arguments)
end

capture(f) = Language.capture(() -> (f(); CUDACore.synchronize()))

function apply!(f, out)
    i = threadIdx().x
    @inbounds out[i] = f(out[i])::Int
    return
end

function on_device(f)
    out = CuArray(Language.INPUTS)
    @cuda threads=length(out) apply!(f, out)
    return Array(out)
end

"The manual's table, and for each row whether CUDA.jl does the same by itself."
function test_language()
    @testset "$(row.name)" for row in Language.ROWS
        runs(f) = on_device(f) == f.(Language.INPUTS)
        function prints((f, text))
            printed, thrown = capture(() -> on_device(f))
            return thrown isa CUDACore.KernelException && occursin(text, printed)
        end
        with_side(true) do
            foreach(f -> @test(runs(f)), row.runs)
            foreach(case -> @test(prints(case)), row.prints)
            for (f, text) in row.refuses
                thrown = last(capture(() -> on_device(f)))
                @test thrown isa GPUCompiler.InvalidIRError && Language.explains(sprint(showerror, thrown), text)
            end
        end
        compiles(f) = last(capture(() -> @cuda launch=false apply!(f, CuArray([1])))) === nothing
        accepted = compiles.([row.runs; first.(row.prints); first.(row.refuses)])
        @test Language.by_itself(row) == (all(accepted) ? "compiles" : any(accepted) ? "in part" : "refused")
    end
end

"Runs `f` on both sides. Gives the results, and records the parameters of the kernels."
function compare(f, seen::Dict)
    jobs = Set()
    GPUCompiler.compile_hook[] = job -> push!(jobs, job)
    results = try
        on_both_sides(f)
    finally
        GPUCompiler.compile_hook[] = nothing
    end
    for job in jobs
        # One method may be compiled with several settings, and under several names.
        union!(get!(Set, get!(Dict, seen, job.source), job.config.opt_level), values(parameters(compile_job(:asm, job))))
    end
    return results
end

function test_launching()
    seen = Dict()
    @testset "$name" for (name, case) in CASES
        @test agree(name, compare(() -> launch(case), seen)...)
    end
    @testset "$name" for (name, f) in PROGRAMS
        @test agree(name, compare(to_host ∘ f, seen)...)
    end
    @test length(seen) >= 80
    @testset "the parameters of $source" for (source, sides) in seen
        @test length(sides) == 2 && allequal(values(sides))
    end
    println(length(seen), " kernels on both sides")

    a = CuArray(ones(Float32, 3))
    test_language()

    # CUDA.jl's own result has only 20 right bits.
    @testset "fast math on Float64" begin
        root(x) = @fastmath sqrt(x + 1) / 3
        @test all(isapprox.(with_side(() -> Array(root.(vector(Float64))), true), root.(ramp(Float64, 300)); rtol=8eps()))
    end

    @testset "printing" begin
        greet(x) = (@cuprintln("x = ", x, ", thread ", threadIdx().x); nothing)
        @test first(with_side(() -> capture(() -> @cuda greet(1.5)), true)) == "x = 1.500000, thread 1\n"
    end

    @testset "exceptions" begin
        theirs, ours = on_both_sides(() -> capture(() -> @cuda checked!(a, 4)))
        @test replace(first(ours), "BoundsError: index [4] is outside of size (3)\n" => "") == first(theirs) != first(ours)
        @test last(ours) isa CUDACore.KernelException
        @test last(with_side(() -> capture(() -> @cuda message!(a, 1)), true)) isa CUDACore.KernelException
        # The context has survived.
        with_side(() -> @cuda(message!(a, -2)), true)
        @test Array(a) == [-2, 1, 1]
    end

    @testset "each side has its own cache" begin
        find() = (@cuda launch=false axpy!(a, 1f0)).fun
        theirs, ours = on_both_sides(find)
        @test theirs != ours && on_both_sides(find) == (theirs, ours)
    end
end

if ARGS == ["compile"]
    @testset "CUDA.jl compiles" test_compiling()
elseif CUDACore.functional()
    include("cuda_programs.jl")
    @testset "CUDA.jl launches" test_launching()
else
    println(stderr, "CUDA.jl has no GPU")
    exit(77)
end
