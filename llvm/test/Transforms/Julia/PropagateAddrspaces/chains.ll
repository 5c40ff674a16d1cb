; Which addresses can be lifted, and the copies that this makes.
; RUN: opt -S -passes=jl-propagate-addrspaces %s | FileCheck %s

target datalayout = "A5-ni:10:11:12:13"

@g = global i64 0

define void @shared_geps(ptr addrspace(3) %buf, i64 %i) {
; CHECK-LABEL: @shared_geps(
; CHECK-NEXT: %t = addrspacecast
; CHECK-NEXT: %1 = getelementptr inbounds i32, ptr addrspace(3) %buf, i64 %i, !custom
; CHECK-NEXT: %a = getelementptr inbounds i32, ptr addrspace(11) %t, i64 %i, !custom
; CHECK-NEXT: %same = bitcast
; CHECK-NEXT: %2 = getelementptr nuw i8, ptr addrspace(3) %1, i64 4
; CHECK-NEXT: %b = getelementptr
; CHECK-NEXT: %x = load i32, ptr addrspace(3) %2
; CHECK-NEXT: store i32 %x, ptr addrspace(3) %1
  %t = addrspacecast ptr addrspace(3) %buf to ptr addrspace(11)
  %a = getelementptr inbounds i32, ptr addrspace(11) %t, i64 %i, !custom !0
  %same = bitcast ptr addrspace(11) %a to ptr addrspace(11)
  %b = getelementptr nuw i8, ptr addrspace(11) %same, i64 4
  %x = load i32, ptr addrspace(11) %b
  store i32 %x, ptr addrspace(11) %a
  ret void
}

define void @selects(i1 %c, ptr addrspace(1) %p, ptr addrspace(1) %q) {
; CHECK-LABEL: @selects(
; CHECK:      %1 = select i1 %c, ptr addrspace(1) %p, ptr addrspace(1) null
; CHECK-NEXT: %inner = select
; CHECK-NEXT: %2 = select i1 %c, ptr addrspace(1) %q, ptr addrspace(1) %1
; CHECK-NEXT: %outer = select
; CHECK-NEXT: store i8 0, ptr addrspace(1) %2
  %a = addrspacecast ptr addrspace(1) %p to ptr addrspace(11)
  %b = addrspacecast ptr addrspace(1) %q to ptr addrspace(11)
  %inner = select i1 %c, ptr addrspace(11) %a, ptr addrspace(11) null
  %outer = select i1 %c, ptr addrspace(11) %b, ptr addrspace(11) %inner
  store i8 0, ptr addrspace(11) %outer
  ret void
}

define void @cycle(ptr %p, ptr addrspace(11) %field, ptr %table) {
; CHECK-LABEL: @cycle(
; CHECK:      loop:
; CHECK-NEXT: %0 = phi ptr [ %p, %top ], [ %1, %loop ], [ %1, %loop ]
; CHECK-NEXT: %at = phi
; CHECK-NEXT: %late = phi
; CHECK-NEXT: store i8 0, ptr %0
; CHECK-NEXT: store i8 0, ptr addrspace(11) %late
; CHECK-NEXT: %1 = getelementptr i8, ptr %0, i64 1
top:
  %start = addrspacecast ptr %p to ptr addrspace(11)
  br label %loop
loop:
  %at = phi ptr addrspace(11) [ %start, %top ], [ %next, %loop ], [ %next, %loop ]
  %late = phi ptr addrspace(11) [ %start, %top ], [ %field, %loop ], [ %field, %loop ]
  store i8 0, ptr addrspace(11) %at
  store i8 0, ptr addrspace(11) %late
  %next = getelementptr i8, ptr addrspace(11) %at, i64 1
  indirectbr ptr %table, [label %loop, label %loop]
}

; Null alone goes to the stack's space, and a copy fixes the space of its node.
define void @only_null(i1 %c, ptr %p) {
; CHECK-LABEL: @only_null(
; CHECK-NEXT: store i8 0, ptr addrspace(5) null
; CHECK-NEXT: %1 = getelementptr i8, ptr addrspace(5) null, i64 8
; CHECK:      store i8 1, ptr addrspace(5) %1
; CHECK:      store i8 2, ptr addrspace(11) %s
  store i8 0, ptr addrspace(11) null
  %n = getelementptr i8, ptr addrspace(11) null, i64 8
  store i8 1, ptr addrspace(11) %n
  %a = addrspacecast ptr %p to ptr addrspace(11)
  %s = select i1 %c, ptr addrspace(11) %a, ptr addrspace(11) %n
  store i8 2, ptr addrspace(11) %s
  ret void
}

; The walk goes on through untracked nodes, and through casts between them.
define void @through_generic(ptr addrspace(10) %object) {
; CHECK-LABEL: @through_generic(
; CHECK:      %1 = getelementptr i8, ptr addrspace(5) %slot, i64 %i
; CHECK:      store i8 0, ptr addrspace(5) %1
; CHECK:      store i8 1, ptr addrspace(5) %1
  %slot = alloca i64, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %i = load i64, ptr addrspace(10) %object
  %byte = getelementptr i8, ptr %flat, i64 %i
  %d = addrspacecast ptr %byte to ptr addrspace(11)
  store i8 0, ptr addrspace(11) %d
  ; A cast to an untracked space ends the walk, here at a node with a copy.
  %back = addrspacecast ptr addrspace(11) %d to ptr
  %again = addrspacecast ptr %back to ptr addrspace(11)
  store i8 1, ptr addrspace(11) %again
  ret void
}

define void @not_liftable(i1 %c, ptr addrspace(1) %p, ptr addrspace(3) %q, ptr addrspace(10) %object, ptr addrspace(11) %field, <1 x ptr addrspace(11)> %v) {
; CHECK-LABEL: @not_liftable(
; CHECK-NOT: {{%[0-9]}}
; CHECK: store i8 0, ptr addrspace(11) %mixed
; CHECK-NOT: {{%[0-9]}}
; CHECK: store i8 1, ptr addrspace(11) %tracked
; CHECK-NOT: {{%[0-9]}}
; CHECK: store i8 2, ptr addrspace(11) %undefined
; CHECK: store i8 3, ptr addrspace(11) addrspacecast (ptr @g to ptr addrspace(11))
; CHECK: store i8 4, ptr addrspace(11) %round
; CHECK: store i8 5, ptr addrspace(11) %scalar
  %a0 = addrspacecast ptr addrspace(1) %p to ptr addrspace(11)
  %a = getelementptr i8, ptr addrspace(11) %a0, i64 1
  %b = addrspacecast ptr addrspace(3) %q to ptr addrspace(11)
  %mixed = select i1 %c, ptr addrspace(11) %a, ptr addrspace(11) %b
  store i8 0, ptr addrspace(11) %mixed
  %o = addrspacecast ptr addrspace(10) %object to ptr addrspace(11)
  %tracked = select i1 %c, ptr addrspace(11) %a, ptr addrspace(11) %o
  store i8 1, ptr addrspace(11) %tracked
  %undefined = select i1 %c, ptr addrspace(11) %a, ptr addrspace(11) undef
  store i8 2, ptr addrspace(11) %undefined
  store i8 3, ptr addrspace(11) addrspacecast (ptr @g to ptr addrspace(11))
  %raw = addrspacecast ptr addrspace(11) %field to ptr
  %round = addrspacecast ptr %raw to ptr addrspace(11)
  store i8 4, ptr addrspace(11) %round
  %scalar = bitcast <1 x ptr addrspace(11)> %v to ptr addrspace(11)
  store i8 5, ptr addrspace(11) %scalar
  ret void
}

define void @unreachable() {
; CHECK-LABEL: @unreachable(
; CHECK:      %1 = getelementptr i8, ptr addrspace(5) %1, i64 1
; CHECK:      store i8 0, ptr addrspace(5) %1
; CHECK:      store i8 1, ptr addrspace(11) %cast
  ret void
dead:
  %self = getelementptr i8, ptr addrspace(11) %self, i64 1
  store i8 0, ptr addrspace(11) %self
  %cast = bitcast ptr addrspace(11) %cast to ptr addrspace(11)
  store i8 1, ptr addrspace(11) %cast
  ret void
}

!0 = !{}
