; RUN: opt -julia-version=1.12 -passes='jl-late-lower-gc-frame,jl-verify-roots' -S %s | FileCheck %s

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare void @read(ptr)

; The store in the loop fills four elements, so one slot is not enough. It gets
; one for each of the eight words, and one for when it writes elsewhere. The
; store before the loop runs once.
; CHECK-LABEL: define void @fill(
; CHECK:       @julia.new_gc_frame(i32 10)
; CHECK:       %gc_slot_addr1 = call ptr @julia.get_gc_frame_slot(ptr %gcframe, i32 1)
; CHECK:       store ptr addrspace(10) %first, ptr %gc_slot_addr0
; CHECK:       [[ADDRESS:%.*]] = ptrtoint ptr %place to i64
; CHECK-NEXT:  [[START:%.*]] = ptrtoint ptr %memory to i64
; CHECK-NEXT:  [[OFFSET:%.*]] = sub i64 [[ADDRESS]], [[START]]
; CHECK-NEXT:  [[WORD:%.*]] = udiv i64 [[OFFSET]], 8
; CHECK-NEXT:  [[INSIDE:%.*]] = icmp ult i64 [[WORD]], 8
; CHECK-NEXT:  [[NUMBER:%.*]] = add i64 [[WORD]], 1
; CHECK-NEXT:  [[COPY:%.*]] = select i1 [[INSIDE]], i64 [[NUMBER]], i64 0
; CHECK-NEXT:  [[SLOT:%.*]] = getelementptr inbounds ptr addrspace(10), ptr %gc_slot_addr1, i64 [[COPY]]
; CHECK-NEXT:  store ptr addrspace(10) %x, ptr [[SLOT]]
; CHECK-NEXT:  store ptr addrspace(10) %x, ptr %place
define void @fill(i64 %n, i1 %c, ptr %elsewhere) {
entry:
  %memory = alloca [4 x { ptr addrspace(10), i64 }]
  %stack = call ptr @julia.get_pgcstack()
  %first = call ptr addrspace(10) @make()
  %once = getelementptr { ptr addrspace(10), i64 }, ptr %memory, i64 %n
  store ptr addrspace(10) %first, ptr %once
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = call ptr addrspace(10) @make()
  %element = getelementptr { ptr addrspace(10), i64 }, ptr %memory, i64 %i
  %place = select i1 %c, ptr %element, ptr %elsewhere
  store ptr addrspace(10) %x, ptr %place
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %done
done:
  call void @read(ptr %memory)
  ret void
}
