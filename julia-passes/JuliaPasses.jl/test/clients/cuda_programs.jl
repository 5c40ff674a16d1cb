# Programs on arrays. Each returns what it has computed.

const PROGRAMS = Pair{String,Function}[]

program(f, name) = push!(PROGRAMS, name => f)

vector(T, n=300) = CuArray(ramp(T, n))
matrix(T) = reshape(vector(T), 20, 15)

for T in (Float32, Float64, Int32, Int64, Float16, ComplexF32, UInt8)
    program(() -> vector(T) .+ vector(T) .* one(T), "broadcast $T")
    program(() -> sum(vector(T, 100)), "sum $T")
end
for T in (Float32, Int64)
    program(() -> sum(matrix(T); dims=2), "sum of rows $T")
    program(() -> extrema(vector(T)), "extrema $T")
    program(() -> findmax(vector(T)), "findmax $T")
    program(() -> cumsum(vector(T, 700)), "cumsum $T")
    program(() -> sort!(vector(T)), "sort! $T")
    program(() -> reverse(vector(T)), "reverse $T")
    program(() -> permutedims(matrix(T)), "permutedims $T")
    program(() -> matrix(T) .- vector(T, 20), "broadcast of a column $T")
end
program(() -> accumulate(max, matrix(Int32); dims=2), "accumulate")
program(() -> sortperm(vector(Float32); rev=true), "sortperm")
program(() -> mapreduce(abs2, +, vector(Float64, 3000)), "mapreduce")
program(() -> (count(isodd, vector(Int)), any(>(21), vector(Int)), all(<(9), vector(Int))), "count")
program(() -> findall(iseven, vector(Int32)), "findall")
program(() -> findfirst(==(5), vector(Int32)), "findfirst")
program(() -> vector(Float32)[CuArray([5, 1, 200])], "gather")
program(() -> view(matrix(Float32), 2:2:9, 3:7) .+ 1, "view")
program(() -> hcat(matrix(Int32), matrix(Int32)), "hcat")
program(() -> repeat(vector(Int16, 9), 2, 3), "repeat")
program(() -> fill!(CuArray{Padded}(undef, 9), Padded(1, 2, 3)), "fill!")
program(() -> map(x -> Point(x, -x), vector(Float32)), "map to structs")
program(() -> ifelse.(vector(Int) .> 9, missing, vector(Int)), "missing")
program(() -> round.(Int32, vector(Float32) ./ 3), "round")
program(() -> gcd.(vector(Int), 12) .+ mod.(vector(Int), -5) .^ 3, "integers")
program(() -> matrix(Int32) * permutedims(matrix(Int32)), "product")
program(() -> vector(Float32) .* 0.1f0 .+ 0.3f0, "fused: axpy")
program(() -> log1p.(vector(Float32)) .+ tanh.(vector(Float32)) .^ 1.5f0, "fused: functions")
program(() -> sqrt.(vector(ComplexF64) .- 3) ./ (1 + 2im), "fused: complex")

@kernel function transpose_tile!(out, @Const(a))
    i, j = @index(Local, NTuple)
    tile = @localmem eltype(out) (8, 8)
    tile[i, j] = a[i, j]
    @synchronize
    out[i, j] = tile[j, i]
end

@kernel function histogram!(bins, @Const(a))
    i = @index(Global)
    KernelAbstractions.@atomic bins[a[i] + 1] += 1
end

@kernel function stencil!(out, @Const(a))
    at = @index(Global, Cartesian)
    sums = @private Float32 (1,)
    sums[1] = 0
    for near in CartesianIndices((-1:1, -1:1))
        checkbounds(Bool, a, at + near) && (sums[1] += a[at + near])
    end
    out[at] = sums[1]
end

for (name, kernel, group, range, out, input) in (
    ("tile", transpose_tile!, (8, 8), (8, 8), zeros(Int32, 8, 8), reshape(ramp(Int32, 64), 8, 8)),
    ("histogram", histogram!, 64, 300, zeros(Int, 23), ramp(Int, 300)),
    ("stencil", stencil!, (8, 4), (20, 15), zeros(Float32, 20, 15), reshape(ramp(Float32, 300), 20, 15)))
    program("@kernel $name") do
        result = CuArray(out)
        kernel(CUDABackend(), group)(result, CuArray(input); ndrange=range)
        result
    end
end
