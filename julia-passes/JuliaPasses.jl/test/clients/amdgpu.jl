# AMDGPU.jl gets code objects from us that it can launch as it does its own. Nothing here needs a GPU.
# The arguments are the paths of llvm-readelf and ld.lld.

using AMDGPU
using AMDGPU.Device: ROCDeviceArray

include("common.jl")

const READELF, LLD = ARGS

function code_object(f, types, processor, is_wide, output=:obj)
    features = is_wide ? "-wavefrontsize32,+wavefrontsize64" : "+wavefrontsize32,-wavefrontsize64"
    target = GPUCompiler.GCNCompilerTarget(; dev_isa=processor, features)
    config = GPUCompiler.CompilerConfig(target, AMDGPU.Compiler.HIPCompilerParams(is_wide, true); always_inline=true)
    return compile_job(output, make_job(f, types, config))
end

"Links `object`. Gives the name, the width of a wave, and the offset, size and kind of each argument of its kernel."
function interface(object)
    mktempdir() do directory
        unlinked, linked = joinpath.(directory, ("kernel.o", "kernel.hsaco"))
        write(unlinked, object)
        run(`$LLD -shared --no-undefined $unlinked -o $linked`)
        notes = read(`$READELF --notes $linked`, String)
        # The runtime fills in the hidden ones, of which a kernel lists those that it may read.
        arguments = eachmatch(r"\.offset: +(\d+)\s+\.size: +(\d+)\s+\.value_kind: +(?!hidden)(\w+)", notes)
        settings = eachmatch(r"\.(?:symbol|wavefront_size): +(\S+)|amdhsa.version:\s+(- \d+\s+- \d+)", notes)
        return [found.captures for found in Iterators.flatten((settings, arguments))]
    end
end

position() = workitemIdx().x + (workgroupIdx().x - 1) * workgroupDim().x
vector(T) = ROCDeviceArray{T,1,AMDGPU.Device.AS.Global}

idle!() = nothing
add!(a, b) = (a[position()] += b[position()]; nothing)
unchecked!(a, x, y) = (@inbounds a[position()] = x + y; nothing)
structs!(a, p, q) = (a[position()] = p.a + p.b + p.c + q.y; nothing)
symbol!(a, s) = (a[1] = s === :yes ? 1 : 2; nothing)
functions!(a) = (a[position()] = exp(a[position()]) + sin(a[1]) + a[2]^a[3]; nothing)
callee!(a) = (a[1] = load_checked(a, position()); nothing)
atomic!(a) = (AMDGPU.@atomic a[1] += one(eltype(a)); nothing)
shuffle!(a) = (a[position()] = AMDGPU.Device.shfl_down(a[position()], Cint(1)); nothing)
random!(a) = (a[position()] = rand(Float32); nothing)
message!(a, x) = (x > 0 && error("bad $x"); a[1] = x; nothing)
handler!(a, i) = (x = try a[i] catch; 0 end; @inbounds a[1] = x; nothing)
no_field!(a, p) = (length(a) > 0 && (a[1] = p.z); nothing)

function shared!(a)
    tile = @ROCStaticLocalArray(Float32, 64)
    tile[position()] = a[position()]
    sync_workgroup()
    a[position()] = tile[65 - position()]
    return
end

const KERNELS = [
    idle! => (), add! => (vector(Float32), vector(Float32)), unchecked! => (vector(Int), Int8, Int),
    structs! => (vector(Float64), Padded, Point), symbol! => (vector(Int), Symbol), functions! => (vector(Float32),),
    functions! => (vector(Float64),), callee! => (vector(Int),), atomic! => (vector(Int32),),
    atomic! => (vector(Float32),), shuffle! => (vector(Float32),), random! => (vector(Float32),),
    shared! => (vector(Float32),)]

@testset "AMDGPU.jl for $processor" for (processor, is_wide) in (("gfx90a", true), ("gfx1100", false))
    @testset "$f" for (f, types) in KERNELS
        theirs, ours = on_both_sides(() -> code_object(f, types, processor, is_wide))
        @test interface(ours) == interface(theirs) && length(interface(ours)) >= 4 + length(types)
    end
    with_side(true) do
        @test !isempty(interface(code_object(message!, (vector(Int), Int), processor, is_wide)))
        # Nothing is left to tell the host.
        @test !occursin("atomic", code_object(handler!, (vector(Int), Int), processor, is_wide, :asm))
        @test occursin("atomic", code_object(callee!, (vector(Int),), processor, is_wide, :asm))
        @test_throws GPUCompiler.InvalidIRError code_object(no_field!, (vector(Float32), Point), processor, is_wide)
    end
end
