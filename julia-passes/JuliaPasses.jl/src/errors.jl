"""
    CompileError

The library has refused its input. `msg` is its message, which is shown with Julia's stack traces.
"""
struct CompileError <: Exception
    msg::String
end

"Prints a message of the library, with its frames as Julia prints them."
function show_message(io::IO, message::String)
    for (index, line) in enumerate(eachsplit(message, '\n'))
        index == 1 || println(io)
        frame = match(r"^  \[(\d+)\] (.*?) at (.*:\d+)$", line)
        if frame === nothing
            print(io, replace(line, r"^  hint: " => "Hint: "))
            continue
        end
        number, name, place = frame
        number == "1" && println(io, "Stacktrace:")
        print(io, " [", number, "] ")
        printstyled(io, name; bold=true)
        printstyled(io, '\n', ' '^(length(number) + 2), "@ ", place; color=:light_black)
    end
end

function Base.showerror(io::IO, error::CompileError)
    print(io, "CompileError: ")
    show_message(io, error.msg)
end

"Throws the `LLVMErrorRef`, unless it is success."
function check(error::Handle)
    error == C_NULL && return
    message = @gpu LLVMGetErrorMessage(error::Handle)::Cstring
    text = unsafe_string(message)
    @gpu LLVMDisposeErrorMessage(message::Cstring)::Cvoid
    throw(CompileError(text))
end

"An `LLVMDiagnosticHandler`. It must not yield, so the warnings are logged after the call."
function record_warning(diagnostic::Handle, warnings::Vector{String})
    push!(warnings, take_message(@gpu LLVMGetDiagInfoDescription(diagnostic::Handle)::Cstring))
    return
end
