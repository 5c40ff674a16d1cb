"Receives the library's script, which knows which facts that library wants."
module Measurements end

const FACTS_LOCK = ReentrantLock()
const FACTS = Pair{String,Any}[]

is_precompiling() = @ccall(jl_generating_output()::Cint) != 0

function process_facts()
    # Later versions call the getter by its name.
    VERSION < v"1.14-" || return Pair{String,String}[]
    getter, key = Ref{UInt}(0), Ref{UInt}(0)
    @ccall jl_pgcstack_getkey(getter::Ref{UInt}, key::Ref{UInt})::Cvoid
    address(value) = "0x" * string(value[]; base=16)
    facts = ["pgcstack-getter" => address(getter)]
    return Sys.isapple() ? push!(facts, "pgcstack-key" => address(key)) : facts
end

function measured_facts()
    is_precompiling() && error("the runtime facts belong to a process, and cannot be measured during precompilation")
    @lock FACTS_LOCK if isempty(FACTS)
        script = unsafe_string(@gpu LLVMJuliaGetFactsScript()::Cstring)
        append!(FACTS, Pair{String,Any}[include_string(Measurements, script); process_facts()])
    end
    return FACTS
end

facts_json() = "{\n" * join(("  \"$name\": $(repr(value))" for (name, value) in measured_facts()), ",\n") * "\n}\n"

"""
    runtime_facts() -> Dict{String,Any}

The offsets and names of the running Julia that code for a CPU depends on, under the keys of a facts
file. Those that start with `pgcstack-` hold for this process only.
"""
runtime_facts() = Dict{String,Any}(measured_facts())

"""
    write_facts(io::IO)
    write_facts(path)

Writes [`runtime_facts`](@ref) as a file for `-julia-runtime-facts`. After a failure, an existing file
is as it was and there is no new one.
"""
write_facts(io::IO) = print(io, facts_json())

function write_facts(path::AbstractString)
    json = facts_json()
    # A device or a pipe cannot be replaced.
    ispath(path) && !isfile(path) && return open(io -> print(io, json), path, "w")
    file = ispath(path) ? realpath(path) : abspath(path)
    partial = "$file.$(getpid()).$(time_ns()).tmp"
    try
        write(partial, json)
        # Julia can lose an error that comes when a file is closed.
        filesize(partial) == sizeof(json) || error("cannot write $(repr(path)); is the disk full?")
        isfile(file) && chmod(partial, filemode(file))
        # Unlike `mv`, this never removes the old file first.
        systemerror("cannot write $(repr(path))", @ccall(rename(partial::Cstring, file::Cstring)::Cint) != 0)
    finally
        rm(partial; force=true)
    end
    return
end
