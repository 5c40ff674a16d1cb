# Device functions in Julia, over device.jl, that calls_julia.cu calls.

cubic(x) = evalpoly(x, (1f0, 2f0, 3f0, 4f0))

# Julia passes a struct by reference, so C++ declares `const Vec &`.
checked_get(a, i) = a[i]

const FUNCTIONS = [cubic => (Float32,), checked_get => (Vec{Float32}, Int)]
