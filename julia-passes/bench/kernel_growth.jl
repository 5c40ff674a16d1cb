# Kernels that grow in one dimension, for examples/capture.jl. Each shape comes at two sizes.

const Ints = DevArray{Int,1,1}

@noinline either(x) = isodd(x) ? x : Float32(x)

const SHAPES = (
    checks=(100, k -> :(out[x[$k]] += $k)),
    conversions=(50, k -> :(@inbounds out[$k] = Int32(x[$k]))),
    unions=(30, k -> :(v = either(@inbounds x[$k]); @inbounds out[$k] = v isa Int ? v : reinterpret(Int32, v))),
)

const KERNELS = []
for (shape, (least, statement)) in pairs(SHAPES), n in (least, 10least)
    name = Symbol(shape, :_, n, :!)
    @eval $name(out, x) = ($(statement.(1:n)...); nothing)
    push!(KERNELS, getglobal(@__MODULE__, name) => (Ints, Ints))
end
for n in (128, 1280)
    name = Symbol(:copy_, n, :!)
    @eval $name(out, x) = (unsafe_store!(out, unsafe_load(x, global_x()), global_x()); nothing)
    push!(KERNELS, getglobal(@__MODULE__, name) => (Ptr{NTuple{n÷4,Float32}}, Ptr{NTuple{n÷4,Float32}}))
end
