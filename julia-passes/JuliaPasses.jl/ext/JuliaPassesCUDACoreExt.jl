# CUDA.jl's side of `JuliaPasses.enable()`. Every use of its internals is here.
module JuliaPassesCUDACoreExt

import CUDACore, GPUCompiler, JuliaPasses, LLVM

const VERSIONS = (CUDACore => [v"6.2", v"6.3"], GPUCompiler => [v"1.23", v"2.1"])

if JuliaPasses.is_known(@__MODULE__)
    const Target = GPUCompiler.PTXCompilerTarget
    const Params = CUDACore.CUDACompilerParams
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

    # Up to Julia 1.11, a Ptr is an integer.
    const ADDRESS = VERSION < v"1.12-" ? "i64" : "ptr"

    const FREE = """
        declare void @free($ADDRESS)
        define void @gpu_free($ADDRESS %block) {
          call void @free($ADDRESS %block)
          ret void
        }
        """

    # Only the thread that has printed the first line may go on. It has noted its position.
    function text_hook()
        lock, position = fieldoffset.(CUDACore.ExceptionInfo_st, (2, 3))
        registers = ["llvm.nvvm.read.ptx.sreg.$kind.$axis" for kind in ("tid", "ctaid") for axis in "xyz"]
        tests = map(enumerate(registers)) do (n, register)
            """
              %own$n = call i32 @$register()
              %counted$n = add i32 %own$n, 1
              %field$n = getelementptr i8, ptr %info, i64 $(position + 4(n - 1))
              %noted$n = load volatile i32, ptr %field$n
              %equal$n = icmp eq i32 %counted$n, %noted$n
              %same$n = and i1 %same$(n - 1), %equal$n
            """
        end
        return """
            declare { $ADDRESS, i32 } @julia.gpu.state_getter()
            declare i32 @vprintf(ptr, ptr)
            define void @gpu_report_exception_text(ptr %format, ptr %values) {
              %state = call { $ADDRESS, i32 } @julia.gpu.state_getter()
              %address = extractvalue { $ADDRESS, i32 } %state, 0
              %info = $(ADDRESS == "ptr" ? "bitcast" : "inttoptr") $ADDRESS %address to ptr
              %field = getelementptr i8, ptr %info, i64 $lock
              %lock = load volatile i32, ptr %field
              %same0 = icmp eq i32 %lock, 1
            $(join(tests))
              br i1 %same6, label %print, label %done
            print:
              call i32 @vprintf(ptr %format, ptr %values)
              br label %done
            done:
              ret void
            }
            """
    end

    const SILENT_HOOKS, ALL_HOOKS = Vector{UInt8}(FREE), Vector{UInt8}(FREE * text_hook())

    own_hooks(@nospecialize(job::Job)) = debug_level(job) == 0 ? SILENT_HOOKS : ALL_HOOKS

    function finish(@nospecialize(job::Job), ptx::String)
        # Inline assembly may rely on the versions that the device code was told.
        return CUDACore.rewrite_ptx_header(ptx, job.config.params.ptx, job.config.params.sm)
    end
end

end
