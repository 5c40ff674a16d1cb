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

    # This ends the thread at each failed bounds check, whatever `can_throw` says, and so past any handler.
    GPUCompiler.lower_throw_extra!(@nospecialize(job::Job), mod::LLVM.Module) =
        !is_ours(job) && invoke(GPUCompiler.lower_throw_extra!, Tuple{CompilerJob,LLVM.Module}, job, mod)

    # Code that builds an exception is not valid IR here. GPUCompiler erases it before anything looks.
    function adapt!(::Job, mod::LLVM.Module)
        inline, keep = LLVM.EnumAttribute("alwaysinline"), LLVM.EnumAttribute("noinline")
        for f in LLVM.functions(mod)
            attributes = LLVM.function_attributes(f)
            inline in collect(attributes) && delete!(attributes, keep)
            for call in LLVM.user.(LLVM.uses(f))
                call isa LLVM.CallInst && LLVM.called_operand(call) == f && cast_arguments!(call)
            end
        end
        haskey(LLVM.functions(mod), "julia.except_enter") && foreach(drop_signals!, LLVM.functions(mod))
    end

    "AMDGPU.jl's overlays tell the host and end the wave before they throw, which no handler could undo."
    function drop_signals!(f::LLVM.Function)
        LLVM.name(f) == "gpu_signal_exception" && return
        for block in LLVM.blocks(f), step in collect(LLVM.instructions(block))
            ends = step isa LLVM.CallInst && LLVM.name(LLVM.called_operand(step)) == "llvm.amdgcn.endpgm"
            if (ends || step isa LLVM.AtomicCmpXchgInst) && comes_from(step, :signal_exception!, AMDGPU, "device/exceptions.jl")
                ends || LLVM.replace_uses!(step, LLVM.null(LLVM.value_type(step)))
                LLVM.erase!(step)
            end
        end
    end

    "Julia passes variables to its runtime in the address space that they have."
    function cast_arguments!(call::LLVM.CallInst)
        operands = LLVM.operands(call)
        for (n, type) in enumerate(LLVM.parameters(LLVM.called_type(call)))
            if operands[n] isa LLVM.GlobalVariable && LLVM.value_type(operands[n]) != type
                operands[n] = LLVM.const_addrspacecast(operands[n], type)
            end
        end
    end

    finish(::Job, code::String) = code
end

end
