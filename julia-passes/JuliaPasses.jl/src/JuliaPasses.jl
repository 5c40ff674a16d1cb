"""
Compiles Julia functions for GPUs with libLLVMGPU, a second LLVM that has Julia's passes in it.

See [`enable`](@ref), [`compile`](@ref), [`code_llvm`](@ref), [`code_native`](@ref), [`run_passes`](@ref),
[`runtime_facts`](@ref), [`write_facts`](@ref), [`lower_type`](@ref) and [`library_path`](@ref).
"""
module JuliaPasses

import Libdl

# The time goes into LLVM, so this code should be quick to compile rather than to run.
Base.Experimental.@optlevel 0
@nospecialize

include("library.jl")
include("errors.jl")
include("objects.jl")
include("codegen.jl")
include("facts.jl")
include("symbols.jl")
include("compile.jl")
include("worker.jl")
include("types.jl")
include("clients.jl")

precompile(compile, (Function, Tuple))
precompile(serve, ())

end
