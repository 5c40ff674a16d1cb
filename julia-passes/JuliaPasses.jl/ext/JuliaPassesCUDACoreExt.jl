# CUDA.jl's side of `JuliaPasses.enable()`. Every use of its internals is here.
module JuliaPassesCUDACoreExt

import CUDACore, GPUCompiler, JuliaPasses, LLVM

const VERSIONS = (CUDACore => [v"6.2", v"6.3"], GPUCompiler => [v"1.23", v"2.1"])

if JuliaPasses.is_known(@__MODULE__)
    const Target = GPUCompiler.PTXCompilerTarget
    const Params = CUDACore.CUDACompilerParams
    const OVERLAYS = CUDACore.method_table
    const USES_MALLOC = true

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

    # Merely opening libdevice takes a tenth of a compilation.
    function GPUCompiler.link_libraries!(@nospecialize(job::Job), mod::LLVM.Module)
        is_ours(job) && !any(startswith("__nv") ∘ LLVM.name, LLVM.functions(mod)) && return
        invoke(GPUCompiler.link_libraries!, Tuple{CUDACore.AnyCUDAJob,LLVM.Module}, job, mod)
    end

    include("cuda_hooks.jl")

    # At level 2, CUDA.jl's own functions print the frames.
    reports_itself(@nospecialize(job::Job)) = debug_level(job) < 2

    own_hooks(@nospecialize(job::Job)) = HOOKS[min(debug_level(job), 2)+1]

    function adapt!(::Job, mod::LLVM.Module)
        for f in LLVM.functions(mod), block in LLVM.blocks(f), instruction in collect(LLVM.instructions(block))
            if instruction isa LLVM.AtomicRMWInst && comes_from(instruction, :llvm_atomic_op, CUDACore, "device/intrinsics/atomics.jl")
                relax!(instruction)
            elseif instruction isa LLVM.StoreInst && LLVM.alignment(instruction) == 1 &&
                   comes_from(instruction, :setproperty!, CUDACore, "device/runtime.jl")
                # A throw notes its kind in the exception's record, and would do so byte by byte.
                type = LLVM.value_type(first(LLVM.operands(instruction)))
                LLVM.alignment!(instruction, LLVM.abi_alignment(LLVM.datalayout(mod), type))
            end
        end
    end

    # CUDA.jl's atomic functions say `acq_rel`, and get a relaxed instruction for one GPU, which flushes subnormals.
    # The fences keep other accesses in their place, as that word does, and are no instructions.
    function relax!(atomic::LLVM.AtomicRMWInst)
        LLVM.IRBuilder() do builder
            fence() = LLVM.fence!(builder, LLVM.API.LLVMAtomicOrderingAcquireRelease, true)
            LLVM.position!(builder, atomic)
            fence()
            # LLVM 15 cannot change the ordering of this instruction.
            relaxed = LLVM.atomic_rmw!(builder, LLVM.binop(atomic), LLVM.operands(atomic)...,
                                       LLVM.API.LLVMAtomicOrderingMonotonic, LLVM.SyncScope("device"))
            LLVM.metadata(relaxed)["julia.may_flush"] = LLVM.MDNode(LLVM.Metadata[])
            fence()
            LLVM.replace_uses!(atomic, relaxed)
        end
        LLVM.erase!(atomic)
    end

    function finish(@nospecialize(job::Job), ptx::String)
        # Inline assembly may rely on the versions that the device code was told.
        return CUDACore.rewrite_ptx_header(ptx, job.config.params.ptx, job.config.params.sm)
    end
end

end
