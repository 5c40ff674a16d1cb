#!/bin/sh
# A compiler launcher: takes the object from the finished build in $FINISHED_BUILD, if it is
# there and LLVM_ENABLE_JULIA has no bearing on it.
previous=
for word; do
  case $previous in
  -o) object=$word ;;
  -MF) dependencies=$word ;;
  esac
  [ "$word" = -DLLVM_DISABLE_JULIA ] && exec "$@"
  previous=$word
done
# llc is told when Julia is on, and not when it is off.
case $object in tools/llc/*) exec "$@" ;; esac
[ -f "$FINISHED_BUILD/$object" ] || exec "$@"
echo "$object: $FINISHED_BUILD/$object" >"$dependencies"
exec cp "$FINISHED_BUILD/$object" "$object"
