; A host address is followed wherever it goes.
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
  %scaled = mul i64 %i, 12
  %first = add i64 %scaled, 140000000000000
  %second = add i64 %first, %scaled
  %third = add i64 %second, -8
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

; These are not addresses, whatever their size.
define void @numbers(i64 %base, i64 %i) {
  %far = add i64 %base, 1099511627776
  %a = inttoptr i64 %far to ptr
  store i8 0, ptr %a
  %scaled = shl i64 %i, 3
  %distance = add i64 %scaled, 1099511627776
  %sum = add i64 %distance, %base
  %b = inttoptr i64 %sum to ptr
  store i8 0, ptr %b
  %c = getelementptr i8, ptr inttoptr (i64 -8 to ptr), i64 %base
  store i8 0, ptr %c
  %d = getelementptr i8, ptr inttoptr (i64 16 to ptr), i64 %base
  store i8 0, ptr %d
  ret void
}

; Only the first field has the host's address, also in a copy.
; CHECK: {{^}}in reads_fields: the kernel uses an object in host memory
; CHECK-NEXT: store i8 1
define internal void @reads_fields(ptr %struct) {
  %first = load ptr addrspace(10), ptr %struct
  store i8 1, ptr addrspace(10) %first
  %field = getelementptr i8, ptr %struct, i64 8
  %second = load ptr addrspace(10), ptr %field
  store i8 2, ptr addrspace(10) %second
  ret void
}

define void @fills_fields(ptr addrspace(10) %device) {
  %outer = alloca [3 x ptr addrspace(10)]
  %copy = alloca [2 x ptr addrspace(10)]
  %host = addrspacecast ptr inttoptr (i64 140000000000000 to ptr) to ptr addrspace(10)
  %half = insertvalue [3 x ptr addrspace(10)] zeroinitializer, ptr addrspace(10) %host, 1
  %whole = insertvalue [3 x ptr addrspace(10)] %half, ptr addrspace(10) %device, 2
  store [3 x ptr addrspace(10)] %whole, ptr %outer
  %inner = getelementptr i8, ptr %outer, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %inner, i64 16, i1 false)
  call void @reads_fields(ptr %copy)
  ret void
}

; CHECK: {{^}}in table: the kernel uses an object in host memory
; CHECK-NEXT: store i8 1
@pointers = constant [2 x ptr] [ptr null, ptr inttoptr (i64 140000000000000 to ptr)]
define void @table(i64 %i) {
  %slot = getelementptr ptr, ptr @pointers, i64 %i
  %p = load ptr, ptr %slot
  store i8 1, ptr %p
  ret void
}

; A test rules the host's object out on one side only.
; CHECK: {{^}}in tested: the kernel uses an object in host memory
; CHECK-NEXT: store i8 1
define void @tested(i1 %c, i1 %d, ptr addrspace(10) %device) {
  %host = addrspacecast ptr inttoptr (i64 140000000000000 to ptr) to ptr addrspace(10)
  %either = select i1 %c, ptr addrspace(10) %host, ptr addrspace(10) %device
  %same = icmp eq ptr addrspace(10) %either, %host
  %skip = or i1 %same, %d
  br i1 %skip, label %maybe, label %other
maybe:
  store i8 1, ptr addrspace(10) %either
  ret void
other:
  store i8 2, ptr addrspace(10) %either
  ret void
}

; An address may be printed, but not the text at it.
; CHECK: {{^}}in prints: the kernel uses an object in host memory
; CHECK-NEXT: @vprintf(ptr @as_text
; CHECK: {{^}}in prints: the kernel uses an object in host memory
; CHECK-NEXT: @vprintf(ptr inttoptr
@as_number = constant [6 x i8] c"is %p\00"
@as_text = constant [6 x i8] c"%-20s\00"
declare i32 @vprintf(ptr, ptr)
define void @prints() {
  %buffer = alloca ptr
  store ptr inttoptr (i64 140000000000000 to ptr), ptr %buffer
  call i32 @vprintf(ptr @as_number, ptr %buffer)
  call i32 @vprintf(ptr @as_text, ptr %buffer)
  call i32 @vprintf(ptr inttoptr (i64 140000000000000 to ptr), ptr null)
  ret void
}
