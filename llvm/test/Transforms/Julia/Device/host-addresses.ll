; A host address is followed through everything but memory.
; RUN: not opt %nvptx -passes='jl-device-check<julia=1.10>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not='{{^}}in '

define internal { ptr addrspace(10), i8 } @returns_union(i1 %c) {
  br i1 %c, label %boxed, label %bits
boxed:
  ret { ptr addrspace(10), i8 } { ptr addrspace(10) addrspacecast (ptr inttoptr (i64 140000000000000 to ptr) to ptr addrspace(10)), i8 -128 }
bits:
  ret { ptr addrspace(10), i8 } { ptr addrspace(10) null, i8 1 }
}

; CHECK: {{^}}in union: the kernel uses an object in host memory
define i8 @union(i1 %c) {
  %union = call { ptr addrspace(10), i8 } @returns_union(i1 %c)
  %box = extractvalue { ptr addrspace(10), i8 } %union, 0
  %x = load i8, ptr addrspace(10) %box
  ret i8 %x
}

; CHECK: {{^}}in either: the kernel uses an object in host memory
define internal i8 @either(ptr %p) {
  %x = load i8, ptr %p
  ret i8 %x
}

; CHECK: {{^}}in offsets: the kernel uses an object in host memory
define void @offsets(i64 %i, ptr %device) {
  call i8 @either(ptr %device)
  call i8 @either(ptr inttoptr (i64 140000000000000 to ptr))
  %first = add i64 %i, 140000000000000
  %second = add i64 %first, %i
  %third = sub i64 %second, 8
  %host = inttoptr i64 %third to ptr
  store i8 0, ptr %host
  %global = inttoptr i64 %third to ptr addrspace(1)
  store i8 1, ptr addrspace(1) %global
  ret void
}

; CHECK: {{^}}in by_reference: the kernel uses an object in host memory
define internal i8 @by_reference(ptr addrspace(11) %struct) {
  %x = load i8, ptr addrspace(11) %struct
  ret i8 %x
}

define void @passes_both(ptr addrspace(11) %device) {
  %host = addrspacecast ptr inttoptr (i64 140000000000000 to ptr) to ptr addrspace(11)
  call i8 @by_reference(ptr addrspace(11) %host)
  call i8 @by_reference(ptr addrspace(11) %device)
  ret void
}

; Not the lazy binding of a ccall, in spite of its name.
; CHECK: {{^}}in ccall_test_1: the kernel uses an object in host memory
define void @ccall_test_1() {
  store i8 0, ptr inttoptr (i64 140000000000000 to ptr)
  ret void
}

; CHECK: {{^}}in stack: stack memory whose size is not a constant
; CHECK: {{^}}in stack: a thread-local variable
@local = thread_local global i8 0
define void @stack(i64 %n) {
  %buffer = alloca i8, i64 %n
  store i8 0, ptr @local
  ret void
}
