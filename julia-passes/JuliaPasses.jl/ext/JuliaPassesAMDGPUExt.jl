# AMDGPU.jl's side of `JuliaPasses.enable()`. Every use of its internals is here.
module JuliaPassesAMDGPUExt

import AMDGPU, GPUCompiler, JuliaPasses, LLVM

const VERSIONS = (AMDGPU => [v"2.7"], GPUCompiler => [v"2.1"])

if JuliaPasses.is_known(@__MODULE__)
    const Target = GPUCompiler.GCNCompilerTarget
    const Params = AMDGPU.Compiler.HIPCompilerParams
    const OVERLAYS = AMDGPU.method_table
    # AMDGPU.jl's asks the host for each block.
    const USES_MALLOC = false

    include("gpucompiler.jl")

    switch() = @lock AMDGPU.Compiler.compiler_config_lock empty!(AMDGPU.Compiler._compiler_configs)

    target_options(@nospecialize(job::Job)) = (target=job.config.target.dev_isa, features=job.config.target.features)

    reports_itself(::Job) = false

    own_hooks(::Job) = ()

    adapt!(::Job, ::LLVM.Module) = nothing

    finish(::Job, code::String) = code
end

end
