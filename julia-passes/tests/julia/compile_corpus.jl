# Compiles each corpus kernel from its source with JuliaPasses.jl, while Julia's own LLVM compiles
# and runs other code in between.
#
#   compile_corpus.jl PROCESSOR OUT_DIR
#
# Writes NAME.out for a kernel that compiles, and NAME.error for one that throws.
import JuliaPasses

const TARGET = startswith(ARGS[1], "sm_") ? :ptx : :gcn
include("../../examples/device.jl")
include("../../examples/kernels.jl")

for (index, (f, types)) in enumerate(KERNELS)
    stem = joinpath(ARGS[2], chopsuffix(string(f), "!"))
    try
        write("$stem.out", JuliaPasses.compile(f, types; target=ARGS[1]))
    catch error
        error isa JuliaPasses.CompileError || rethrow()
        write("$stem.error", sprint(showerror, error))
    end
    fresh = @eval x -> x + $index
    @assert Base.invokelatest(fresh, 1) == index + 1
    GC.gc(false)
end
