# CUDA.jl's side of `JuliaPasses.enable()`. Every use of its internals is here.
module JuliaPassesCUDACoreExt

import CUDACore, GPUCompiler, JuliaPasses, LLVM

const VERSIONS = (CUDACore => [v"6.2", v"6.3"], GPUCompiler => [v"1.23", v"2.1"])

if JuliaPasses.is_known(@__MODULE__)
    const Target = GPUCompiler.PTXCompilerTarget
    const Params = CUDACore.CUDACompilerParams

    include("gpucompiler.jl")

    function switch()
        # CUDA.jl compiles in the world in which it was loaded, which lacks our methods.
        CUDACore._initialization_world[] = max(CUDACore._initialization_world[], Base.get_world_counter())
        @lock CUDACore.cufunction_lock empty!(CUDACore._compiler_configs)
    end

    function target_options(@nospecialize(job::Job))
        target = GPUCompiler.cpu_name(job.config.target)
        return (; target, features=JuliaPasses.newest_ptx(target, job.config.target.ptx), fuse=true)
    end

    function finish(@nospecialize(job::Job), ptx::String)
        # Inline assembly may rely on the versions that the device code was told.
        return CUDACore.rewrite_ptx_header(ptx, job.config.params.ptx, job.config.params.sm)
    end
end

end
