; RUN: not opt -passes='jl-verify-roots<julia=1.12>' -disable-output %s 2>&1 | FileCheck %s

declare ptr @ijl_apply_generic(ptr, ptr, i32)

; CHECK:      error: jl-verify-roots cannot check the roots in function caller
; CHECK-NEXT: references can no longer be told from other pointers
; CHECK-NEXT:   @ijl_apply_generic(
define ptr @caller(ptr %f) {
  %x = call ptr @ijl_apply_generic(ptr %f, ptr null, i32 0)
  ret ptr %x
}

; CHECK:      jl-verify-roots cannot check the roots in function jfptr_f_1
; CHECK-NEXT: references can no longer be told from other pointers
define ptr @jfptr_f_1(ptr %f, ptr %arguments, i32 %count) {
  ret ptr %f
}

; CHECK:      jl-verify-roots cannot check the roots in function huge
; CHECK-NEXT: a value has more than 1048576 references
define void @huge(ptr %p) {
  %x = load [4294967296 x [4294967296 x ptr addrspace(10)]], ptr %p
  ret void
}

; CHECK:      jl-verify-roots cannot check the roots in function scalable
; CHECK-NEXT: a scalable vector has an unknown number of references
define void @scalable(ptr %p) {
  %x = load <vscale x 2 x ptr addrspace(10)>, ptr %p
  ret void
}
