# Writes the unoptimized IR of methods of Base that a random sample is likely to lack, for the passes that
# would else have nothing to do.
#
#   julia dump_chosen.jl DIRECTORY
#
# chosen.bc has the methods. image.bc has them as the code of an image for three processors.
include("unoptimized.jl")

const CHOSEN = [
    # @simd
    (Base.mapreduce_impl, (typeof(identity), typeof(Base.add_sum), Vector{Float64}, Int, Int, Int)),
    (Base.mapreduce_impl, (typeof(abs2), typeof(Base.add_sum), Vector{Float32}, Int, Int, Int)),
    (Base.mapreduce_impl, (typeof(identity), typeof(Base.mul_prod), Vector{Float64}, Int, Int, Int)),
    # Float16
    (*, (ComplexF16, ComplexF16)), (hypot, (Float16, Float16)), (isless, (Float16, Float16)),
    # Fused multiply-adds
    (fma, (Float64, Float64, Float64)), (fma, (Float32, Float32, Float32)), (log, (Float64,)),
    (Base.FastMath.mul_fast, (ComplexF64, ComplexF64)), (evalpoly, (Float64, NTuple{4,Float64})),
    # Preserves, barriers and allocations in loops
    (fill!, (Vector{Any}, String)), (reverse, (String,)), (repeat, (String, Int)), (uppercase, (String,)),
    (count, (typeof(isspace), String)), (Base._collect, (UnitRange{Int}, Base.CodeUnits{UInt8,String}, Base.HasEltype, Base.HasLength)),
    (Base.mapreduce_impl, (typeof(identity), typeof(Base.add_sum), typeof(reinterpret(Int16, UInt8[])), Int, Int, Int)),
    # Int128
    (divrem, (Int128, Int128)), (searchsortedfirst, (Vector{Tuple{Int,Int128}}, Tuple{Int,Int128})),
]

function instance_of(f, types)
    world = Base.get_world_counter()
    return Core.Compiler.specialize_method(Base._which(Tuple{typeof(f),types...}; world))
end

"A module with the tables and flags that make an image of the functions `names`."
function image_tables(names)
    n = length(names)
    variables = VERSION < v"1.11-" ? "jl_gvars" : "jl_gvar_ptrs"
    # The second target clones every function, and the third those with loops, vectors or mathematics.
    return """
        @jl_fvars = global [$n x i64*] [$(join(("i64* bitcast (void ()* @$name to i64*)" for name in names), ", "))]
        @jl_fvar_idxs = hidden constant [$n x i32] [$(join(("i32 $i" for i in 0:n-1), ", "))]
        @$variables = global [0 x i64*] zeroinitializer
        @jl_gvar_idxs = hidden constant [0 x i32] zeroinitializer
        $(join(("declare void @$name()" for name in names), "\n"))
        !llvm.module.flags = !{!0, !1}
        !0 = !{i32 1, !"julia.mv.enable", i32 1}
        !1 = !{i32 1, !"julia.mv.specs", !{!2, !3, !4}}
        !2 = !{!"x86-64", !"+cx16", i32 0, i32 0}
        !3 = !{!"sandybridge", !"+avx", i32 0, i32 2}
        !4 = !{!"haswell", !"+avx2,+fma", i32 1, i32 284}
        """
end

function main(directory)
    modules = String[unoptimized_ir(instance_of(f, types)) for (f, types) in CHOSEN]
    write_linked(joinpath(directory, "chosen.bc"), modules)
    names = [found[1] for ir in modules for found in eachmatch(r"^define (?!internal|private)[^@]*@([^(]+)\("m, ir)]
    write_linked(joinpath(directory, "image.bc"), [modules; image_tables(names)])
end

main(ARGS[1])
