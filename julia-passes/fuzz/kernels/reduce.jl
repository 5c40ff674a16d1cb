# Makes the source of a finding shorter.

"The lines of the statement or definition that starts in line `first`."
function extent(lines, first::Int)
    opening = match(r"^( *)(?:if|for|while|@noinline) ", lines[first])
    return first:(opening === nothing ? first : findnext(==(opening[1] * "end"), lines, first))
end

"Drops each statement and definition of `source` without which `still_fails` holds, last first."
function reduce_source(still_fails, source::String)
    lines = split(source, '\n')
    for first in length(lines):-1:1
        occursin(r"^ *(?:end|else|return.*|function .*|store!\(memory, 0, true\))$", lines[first]) && continue
        rest = deleteat!(copy(lines), extent(lines, first))
        shorter = join(rest, '\n')
        # This only saves compiling what lacks a definition.
        defined = match(r"^ *(?:const |@noinline function )?([vf]\d+|TABLE\d+)\b", lines[first])
        is_first = defined !== nothing && !any(contains(Regex("\\b$(defined[1])\\b")), lines[1:first-1])
        is_first && occursin(Regex("\\b$(defined[1])\\b"), shorter) && continue
        still_fails(shorter) && (lines = rest)
    end
    return join(lines, '\n')
end
