# The hooks through which a throw reaches CUDA.jl's host side, as IR. They print what CUDA.jl's own print, in a
# fraction of the instructions.

# Up to Julia 1.11, a Ptr is an integer.
const ADDRESS = VERSION < v"1.12-" ? "i64" : "ptr"

const FREE = """
    declare void @free($ADDRESS)
    define void @gpu_free($ADDRESS %block) {
      call void @free($ADDRESS %block)
      ret void
    }
    """

const STATUS, LOCK, POSITION, _, SUBTYPE, REASON = fieldoffset.(CUDACore.ExceptionInfo_st, 1:6)
const REGISTERS = ["llvm.nvvm.read.ptx.sreg.$kind.$axis" for kind in ("tid", "ctaid") for axis in "xyz"]

const DECLARATIONS = """
    declare { $ADDRESS, i32 } @julia.gpu.state_getter()
    declare i32 @vprintf(ptr, ptr)
    """

# Gives %info, and %lock, which is 0 until a thread reports, 1 while it does, and then 2.
const FIND_INFO = """
      %state = call { $ADDRESS, i32 } @julia.gpu.state_getter()
      %address = extractvalue { $ADDRESS, i32 } %state, 0
      %info = $(ADDRESS == "ptr" ? "bitcast" : "inttoptr") $ADDRESS %address to ptr
      %lock = getelementptr i8, ptr %info, i64 $LOCK
    """

const TELL_HOST = """
      %status = getelementptr i8, ptr %info, i64 $STATUS
      store volatile i32 1, ptr %status
      call void @llvm.nvvm.membar.sys()
    """

function text_constant(name::String, text::String)
    escaped = replace(text, '\n' => "\\0A")
    return "@$name = private constant [$(sizeof(text) + 1) x i8] c\"$escaped\\00\"\n"
end

function silent_hooks()
    return """
        define void @gpu_signal_exception() alwaysinline {
        $FIND_INFO$TELL_HOST
          ret void
        }
        """
end

"One thread takes the lock and prints. The others end there."
function brief_hooks()
    positions = map(enumerate(REGISTERS)) do (n, register)
        """
          %own$n = call i32 @$register()
          %counted$n = add i32 %own$n, 1
          %slot$n = getelementptr i32, ptr %values, i64 $(n + 1)
          store i32 %counted$n, ptr %slot$n
        """
    end
    first = "ERROR: a %s was thrown during kernel execution on thread (%d, %d, %d) in block (%d, %d, %d).\n"
    last = "Stacktrace not available, run Julia on debug level 2 for more details (by passing -g2 to the executable).\n"
    return text_constant("julia_first", first) * text_constant("julia_plain", last) *
           text_constant("julia_reasoned", "%s\n" * last) * text_constant("julia_end", "\n") * """
        define void @gpu_report_exception(ptr %name) noinline {
          %values = alloca [4 x i64]
        $FIND_INFO
          %exchange = cmpxchg ptr %lock, i32 0, i32 1 syncscope("device") monotonic monotonic
          %is_first = extractvalue { i32, i1 } %exchange, 1
          br i1 %is_first, label %print, label %leave
        print:
          %subtype_field = getelementptr i8, ptr %info, i64 $SUBTYPE
          %subtype = load ptr, ptr %subtype_field
          %has_subtype = icmp ne ptr %subtype, null
          %kind = select i1 %has_subtype, ptr %subtype, ptr %name
          store ptr %kind, ptr %values
        $(join(positions))
          call i32 @vprintf(ptr @julia_first, ptr %values)
          %reason_field = getelementptr i8, ptr %info, i64 $REASON
          %reason = load ptr, ptr %reason_field
          store ptr %reason, ptr %values
          %has_reason = icmp ne ptr %reason, null
          %format = select i1 %has_reason, ptr @julia_reasoned, ptr @julia_plain
          call i32 @vprintf(ptr %format, ptr %values)
          ret void
        leave:
        $TELL_HOST
          call void @llvm.nvvm.exit()
          unreachable
        }
        define void @gpu_report_exception_text(ptr %format, ptr %values) alwaysinline {
          call i32 @vprintf(ptr %format, ptr %values)
          ret void
        }
        define void @gpu_signal_exception() noinline {
          call i32 @vprintf(ptr @julia_end, ptr null)
        $FIND_INFO
          store volatile i32 2, ptr %lock
        $TELL_HOST
          ret void
        }
        """
end

"For CUDA.jl's own hooks. Only the thread that has printed the first line may go on. It has noted its position."
function text_hook()
    tests = map(enumerate(REGISTERS)) do (n, register)
        """
          %own$n = call i32 @$register()
          %counted$n = add i32 %own$n, 1
          %field$n = getelementptr i8, ptr %info, i64 $(POSITION + 4(n - 1))
          %noted$n = load volatile i32, ptr %field$n
          %equal$n = icmp eq i32 %counted$n, %noted$n
          %same$n = and i1 %same$(n - 1), %equal$n
        """
    end
    return """
        define void @gpu_report_exception_text(ptr %format, ptr %values) {
        $FIND_INFO
          %stage = load volatile i32, ptr %lock
          %same0 = icmp eq i32 %stage, 1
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

"By debug level."
const HOOKS = [Vector{UInt8}(DECLARATIONS * FREE * hooks()) for hooks in (silent_hooks, brief_hooks, text_hook)]
