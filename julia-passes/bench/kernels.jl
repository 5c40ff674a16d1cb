# The kernels of kernels.cu that examples/kernels.jl lacks, for examples/capture.jl. They call libdevice, as CUDA.jl's do.

for (f, name) in ((:expf, "__nv_expf"), (:logf, "__nv_logf"), (:sqrtf, "__nv_sqrtf"), (:rsqrtf, "__nv_rsqrtf"), (:erfcf, "__nv_erfcf"))
    @eval $f(x::Float32) = ccall($("extern $name"), llvmcall, Float32, (Float32,), x)
end

normal(x::Float32) = 0.5f0 * erfcf(-0.70710678f0 * x)

function blackscholes!(call, price, years, strike, rate, volatility)
    i = global_x()
    i <= length(call) || return
    @inbounds s, t = price[i], years[i]
    spread = volatility * sqrtf(t)
    d = (logf(s / strike) + (rate + 0.5f0 * volatility * volatility) * t) / spread
    @inbounds call[i] = s * normal(d) - strike * expf(-rate * t) * normal(d - spread)
    return
end

function nbody!(potential, bodies)
    i = global_x()
    i <= length(potential) || return
    @inbounds x, y, z = bodies[4i-3], bodies[4i-2], bodies[4i-1]
    sum = 0f0
    @inbounds for j in 1:length(potential)
        dx, dy, dz = bodies[4j-3] - x, bodies[4j-2] - y, bodies[4j-1] - z
        sum += bodies[4j] * rsqrtf(dx * dx + dy * dy + dz * dz + 0.25f0)
    end
    @inbounds potential[i] = sum
    return
end

shuffle_down(x::Float32, distance::Int) =
    ccall("llvm.nvvm.shfl.sync.down.f32", llvmcall, Float32, (UInt32, Float32, UInt32, UInt32), typemax(UInt32), x, distance % UInt32, 31)

function shuffle!(sums, x)
    i = global_x()
    sum = i <= length(x) ? @inbounds(x[i]) : 0f0
    for distance in (16, 8, 4, 2, 1)
        sum += shuffle_down(sum, distance)
    end
    (i - 1) & 31 == 0 && @inbounds sums[(i-1)>>5+1] = sum
    return
end

const Floats = Vec{Float32}
const KERNELS = [
    blackscholes! => (Floats, Floats, Floats, Float32, Float32, Float32),
    nbody! => (Floats, Floats),
    shuffle! => (Floats, Floats),
]
