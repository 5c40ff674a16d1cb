# LLVM trusts bitcode: damage can crash its reader, or pass its verifier and crash what follows. So a
# request with bitcode from elsewhere runs, whole, in another Julia, which is kept for the next one.

const IDLE_WORKERS = Base.Process[]
const WORKERS_LOCK = ReentrantLock()

"Whether `data` starts as bitcode or its wrapper does."
is_bitcode(data::String) = view(codeunits(data), 1:min(4, sizeof(data))) in (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")

send(io::IO, number::Integer) = write(io, Int64(number))
send(io::IO, text::String) = write(io, Int64(sizeof(text)), text)
send(io::IO, items::Vector) = (send(io, length(items)); foreach(item -> send(io, item), items))
send(io::IO, record) = foreach(index -> send(io, getfield(record, index)), 1:nfields(record))

receive(io::IO, T::Type{<:Integer}) = T(read(io, Int64))
receive(io::IO, ::Type{String}) = String(read!(io, Vector{UInt8}(undef, receive(io, Int))))
receive(io::IO, T::Type{<:Vector}) = eltype(T)[receive(io, eltype(T)) for _ in 1:receive(io, Int)]
receive(io::IO, T::Type) = T([receive(io, field) for field in fieldtypes(T)]...)

"The main loop of a worker. It ends when its parent does."
function serve()
    replies = stdout
    # Some passes print.
    redirect_stdout(stderr)
    send(replies, library_path())
    flush(replies)
    while !eof(stdin)
        cd(receive(stdin, String))
        send(replies, answer(receive(stdin, Request)))
        flush(replies)
    end
end

function start_worker()
    separator = Sys.iswindows() ? ';' : ':'
    # Without Julia's handlers, a crash is quick and prints no stack trace.
    julia = `$(Base.julia_cmd()) --startup-file=no --threads=1 --handle-signals=no`
    command = addenv(`$julia -e "import JuliaPasses; JuliaPasses.serve()"`,
                     "JULIA_PASSES_LIBRARY" => library_path(),
                     "JULIA_LOAD_PATH" => join([dirname(@__DIR__), "@stdlib"], separator),
                     "JULIA_DEPOT_PATH" => join(DEPOT_PATH, separator))
    # Detached, it does not get the terminal's interrupts.
    return open(detach(command), "r+")
end

is_broken_pipe(error) = error isa Union{EOFError,Base.IOError}

function stop_worker(worker::Base.Process)
    kill(worker, Base.SIGKILL)
    close(worker)
    wait(worker)
end

"The reply of `worker`, or nothing if it has died."
function ask(worker::Base.Process, request::Request)
    directory = links_files(request) ? pwd() : Sys.BINDIR
    try
        send(worker, directory)
        send(worker, request)
        flush(worker)
        return receive(worker, Reply)
    catch error
        is_broken_pipe(error) || !process_running(worker) || rethrow()
        return nothing
    end
end

function await_start(worker::Base.Process)
    eof(worker) && error("cannot start the Julia process that reads bitcode; its own message is above")
    receive(worker, String)
end

function answer_in_worker(request::Request)
    idle = @lock WORKERS_LOCK isempty(IDLE_WORKERS) ? nothing : pop!(IDLE_WORKERS)
    # An old worker may have been killed, or harmed by an earlier request. Only a new one's death tells.
    for old in (idle === nothing ? (nothing,) : (idle, nothing))
        worker, reply = old === nothing ? start_worker() : old, nothing
        try
            old === nothing && await_start(worker)
            reply = ask(worker, request)
        finally
            # Precompilation waits for every child.
            if reply === nothing || is_precompiling()
                stop_worker(worker)
            else
                @lock WORKERS_LOCK push!(IDLE_WORKERS, worker)
            end
        end
        reply === nothing || return reply
    end
    suspects = [name for (name, data) in [request.input; request.libraries] if is_bitcode(data)]
    links_files(request) && push!(suspects, "the files of link=")
    throw(CompileError("$(request.input.first): LLVM crashed, in a process of its own\n  hint: the bitcode of " *
                       "$(join(suspects, " or ")) may be damaged; write or copy it again, in binary mode"))
end
