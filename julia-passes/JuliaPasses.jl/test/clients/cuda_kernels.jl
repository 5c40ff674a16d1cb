# Kernels for `@cuda`. An argument that is an `Array` is copied to the device, and is a result.

struct Case
    kernel::Function
    arguments::Tuple
    threads::Int
    blocks::Int
end

const CASES = Pair{String,Case}[]

case(kernel, name, arguments...; threads=32, blocks=1) =
    push!(CASES, name => Case((arguments...) -> (@inline kernel(arguments...); nothing), arguments, threads, blocks))

ramp(T, n=32) = T.(mod.(7 .* (1:n), 23))
position() = (blockIdx().x - 1) * blockDim().x + threadIdx().x

case((a, b) -> a[position()] += b[position()], "add", ramp(Float32, 64), ramp(Float32, 64); blocks=2)
case(() -> nothing, "no arguments")
case((a, x, y) -> @inbounds(a[position()] = x + y), "nothing reads the state", ramp(Int), Int8(3), 4)
case((a, p, _, q) -> a[position()] = p.a + p.b + p.c + q.y, "structs", ramp(Float64), Padded(1, 2, 3), nothing, Point(4, 5))
case((a, t) -> a[position()] = t[position()], "tuple", ramp(Int16), Tuple(Int16.(1:32)))
case((a, s) -> a[position()] = s === :yes ? 1 : s == :no ? 2 : 3, "symbol", ramp(Int), :no)
case((a, x) -> a[position()] = x * position() ÷ 3, "Int128", ramp(Int128), Int128(1) << 100)
case((a, b) -> b[position()] = something(a[position()], -1), "union", Union{Nothing,Int32}[isodd(i) ? nothing : i for i in 1:32], ramp(Int32))
case(a -> a[position()] = a[position()] / Float16(3), "Float16", ramp(Float16))
case(a -> a[position()] = exp(a[position()]) + sin(a[position()]), "fused: libdevice", ramp(Float64))
case(a -> a[position()] = @fastmath(sqrt(a[position()] + 1) / 3), "fused: fast math", ramp(Float32))
case(a -> a[position()] = load_checked(a, position()) + 1, "callee that can throw", ramp(Int))
case(a -> (c = Counter(position()); bump!(c); a[position()] = c.n), "object", ramp(Int))
case(a -> a[position()] = CUDACore.shfl_down_sync(CUDACore.FULL_MASK, a[position()], 3), "shuffle", ramp(Float64))
case(a -> a[position()] = vote_ballot_sync(CUDACore.FULL_MASK, isodd(a[position()])), "vote", ramp(UInt32))
case(a -> a[position()] = sync_threads_count(isodd(a[position()])), "counting barrier", ramp(Int32, 64); threads=64)
for T in (Int32, UInt64, Float32, Float64, Float16)
    case(a -> CUDACore.@atomic(a[mod1(position(), 3)] += one(eltype(a))), "atomic add $T", ramp(T))
end
case(a -> CUDACore.@atomic(a[1] = max(a[1], Int32(position()))), "atomic max", ramp(Int32))
case(a -> CUDACore.@atomic(a[1] *= 2f0), "atomic loop", ramp(Float32))

case("shared memory", ramp(Float32, 64); threads=64) do a
    tile = CuStaticSharedArray(Float32, 64)
    tile[position()] = a[position()]
    sync_threads()
    a[position()] = tile[65 - position()]
end

case("WMMA", reshape(ramp(Float16, 256), 16, 16), reshape(ramp(Float32, 256), 16, 16)) do a, c
    config = WMMA.Config{16,16,16,Float32}
    left = WMMA.load_a(pointer(a), 16, WMMA.ColMajor, config)
    right = WMMA.load_b(pointer(a), 16, WMMA.RowMajor, config)
    sum = WMMA.mma(left, right, WMMA.load_c(pointer(c), 16, WMMA.ColMajor, config), config)
    WMMA.store_d(pointer(c), 2f0 .* sum, 16, WMMA.ColMajor, config)
end

case("rand", ramp(Float32), ramp(UInt64)) do a, b
    Random.seed!(7)
    a[position()] = rand(Float32)
    b[position()] = rand(UInt64)
end

fill_child!(a, x) = (a[threadIdx().x] = x; nothing)
case(a -> @cuda(dynamic=true, threads=32, fill_child!(a, 5)), "child kernel", ramp(Int); threads=1)
