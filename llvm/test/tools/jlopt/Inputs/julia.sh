#!/bin/sh
# Answers like a Julia, and logs that it was asked. jlopt's last two arguments
# are the files for the facts and for the paths of the libraries.
directory=$(dirname "$0")
echo asked >> "$directory/log"
shift $(($# - 2))
echo "$directory/libjulia" > "$2"
cat "$directory/libjulia" > "$1"
