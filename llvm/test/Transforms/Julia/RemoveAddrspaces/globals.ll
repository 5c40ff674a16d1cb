; RUN: opt -S -passes=jl-remove-addrspaces %s \
; RUN:   | FileCheck %s --implicit-check-not='{{addrspace\(1[0-3]\)|\.bad}}'

%pair = type { ptr addrspace(10), ptr addrspace(10) }

; CHECK: $group = comdat any
$group = comdat any

; CHECK:      @empty = external global {}, !julia.constgv
; CHECK-NEXT: @plain = global i8 0
; CHECK-NEXT: @ping = internal unnamed_addr constant %pair { ptr @pong, ptr null }, section "s", align 32
; CHECK-NEXT: @pong = hidden global ptr @ping, comdat($group)
; CHECK-NEXT: @0 = private thread_local(initialexec) global ptr undef #0
; CHECK-NEXT: @device = addrspace(1) externally_initialized global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @device to ptr)]
; CHECK-NEXT: @nested = global i64 ptrtoint (ptr getelementptr inbounds (%pair, ptr @ping, i64 0, i32 1) to i64)
; CHECK-NEXT: @literal = global ptr inttoptr (i64 64 to ptr)
; CHECK-NEXT: @label = global ptr blockaddress(@jump, %target)
; CHECK-NEXT: @wrapped = global { ptr, ptr, ptr } { ptr dso_local_equivalent @jump, ptr no_cfi @empty, ptr ptrauth (ptr @empty, i32 2) }
; CHECK-NEXT: @llvm.used = appending global [2 x ptr] [ptr @ping, ptr @moved], section "llvm.metadata"
@empty = external addrspace(10) global {}, !julia.constgv !{}
@plain = global i8 0
@ping = internal unnamed_addr addrspace(10) constant %pair { ptr addrspace(10) @pong, ptr addrspace(10) null }, section "s", align 32
@pong = hidden addrspace(10) global ptr addrspace(10) @ping, comdat($group)
@0 = private thread_local(initialexec) global ptr addrspace(10) undef #0
@device = addrspace(1) externally_initialized global [1 x ptr addrspace(10)] [ptr addrspace(10) addrspacecast (ptr addrspace(1) @device to ptr addrspace(10))]
@nested = global i64 ptrtoint (ptr addrspace(11) getelementptr inbounds (%pair, ptr addrspace(11) addrspacecast (ptr addrspace(10) @ping to ptr addrspace(11)), i64 0, i32 1) to i64)
@literal = global ptr addrspace(10) addrspacecast (ptr inttoptr (i64 64 to ptr) to ptr addrspace(10))
@label = global ptr blockaddress(@jump, %target)
@wrapped = global { ptr, ptr addrspace(10), ptr addrspace(10) } { ptr dso_local_equivalent @jump, ptr addrspace(10) no_cfi @empty, ptr addrspace(10) ptrauth (ptr addrspace(10) @empty, i32 2) }
@llvm.used = appending global [2 x ptr] [ptr addrspacecast (ptr addrspace(10) @ping to ptr), ptr addrspacecast (ptr addrspace(10) @moved to ptr)], section "llvm.metadata"

; CHECK:      @moved = weak protected alias %pair, ptr @ping
; CHECK-NEXT: @stays = alias i8, ptr @plain
; CHECK-NEXT: @retyped = alias void (ptr), ptr @jump
@moved = weak protected alias %pair, ptr addrspace(10) @ping
@stays = alias i8, ptr @plain
@retyped = alias void (ptr addrspace(10)), ptr @jump

; CHECK:      @picked = internal ifunc void (ptr), ptr @resolver
; CHECK-NEXT: @unchanged = ifunc void (), ptr @resolver
@picked = internal ifunc void (ptr addrspace(10)), ptr @resolver
@unchanged = ifunc void (), ptr @resolver

; CHECK: define linkonce_odr void @jump(ptr %0) section "t" comdat($group) align 64 gc "shadow-stack" prefix ptr @ping prologue %pair zeroinitializer !custom
; CHECK: indirectbr ptr blockaddress(@jump, %target), [label %target, label %target]
define linkonce_odr void @jump(ptr addrspace(10) %0) section "t" comdat($group) align 64 gc "shadow-stack" prefix ptr addrspace(10) @ping prologue %pair zeroinitializer !custom !{} {
  indirectbr ptr blockaddress(@jump, %target), [label %target, label %target]
target:
  ret void
}

; CHECK: define ptr @resolver(ptr %unused)
define ptr @resolver(ptr addrspace(10) %unused) {
  ret ptr @jump
}

; CHECK:      define void @1(ptr %t)
; CHECK-NEXT: call void @jump(ptr @empty)
; CHECK-NEXT: call void @picked(ptr %t)
define void @1(ptr addrspace(10) %t) {
  call addrspace(10) void addrspacecast (ptr @jump to ptr addrspace(10))(ptr addrspace(10) @empty)
  call void @picked(ptr addrspace(10) %t)
  ret void
}

; CHECK: attributes #0 = { "kept" }
attributes #0 = { "kept" }
