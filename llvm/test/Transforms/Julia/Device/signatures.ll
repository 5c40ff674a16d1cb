; No back end can pass values of size zero, nor NVPTX some wide ones.
; RUN: opt -S %nvptx -passes='julia-device<level=0>' %s | FileCheck %s
; RUN: llc %nvptx -O0 %s -o - | FileCheck %s --check-prefix=PTX
; RUN: llc %nvptx %s -o - | FileCheck %s --check-prefix=PTX
; RUN: opt -S %amdgpu -passes='julia-device<level=0>' %s | FileCheck %s --check-prefix=GCN
; RUN: llc %amdgpu %s -o /dev/null

; CHECK: define i32 @empty(i32 signext %x)
; GCN: define i32 @empty(i32 signext %x)
; PTX:      .func {{.*}} empty(
; PTX-NEXT: empty_param_0
; PTX-NEXT: )
define i32 @empty({} %nothing, i32 signext %x, [0 x i8] %none) noinline {
  ret i32 %x
}

; CHECK: declare void @elsewhere(ptr)
declare void @elsewhere([2 x {}], ptr)

; CHECK-LABEL: define void @caller(
; CHECK-NEXT: call i32 @empty(i32 signext 1)
; CHECK-NEXT: call void @elsewhere(ptr %f)
; CHECK-NEXT: call void %f(i32 %
define void @caller(ptr %f) {
  %r = call i32 @empty({} zeroinitializer, i32 signext 1, [0 x i8] poison)
  call void @elsewhere([2 x {}] zeroinitializer, ptr %f)
  call void %f({} zeroinitializer, i32 %r)
  ret void
}

; GCN: define i256 @wide(i256 %x, i72 %y,
; PTX: .func {{.*}} wide(
define i256 @wide(i256 %x, i72 %y, <2 x i128> %z, ptr %p) noinline {
  store i72 %y, ptr %p
  store volatile <2 x i128> %z, ptr %p
  ret i256 %x
}

define i256 @calls_wide(ptr %p) {
  %r = call i256 @wide(i256 -1, i72 5, <2 x i128> <i128 1, i128 2>, ptr %p)
  ret i256 %r
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
