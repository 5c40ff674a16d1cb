; With this many roots, sets take several words and slots come from a scan.
; RUN: opt -julia-version=1.12 -passes='print<jl-gc-roots>' -disable-output %s 2>&1 | FileCheck %s

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare [300 x ptr addrspace(10)] @many()

; %a is dead in the middle block, so %b fits into its slots. %c overlaps both.
; CHECK:     root %a#0, in slot [[SLOT:[0-9]+]]
; CHECK-NOT: root %c#{{.*}}, in slot [[SLOT]]{{$}}
; CHECK:     root %b#0, in slot [[SLOT]]
; CHECK:     frame size 600
define void @f(i1 %cond) {
  %stack = call ptr @julia.get_pgcstack()
  %c = call [300 x ptr addrspace(10)] @many()
  %a = call [300 x ptr addrspace(10)] @many()
  call void (...) @use([300 x ptr addrspace(10)] %a)
  call void @safepoint()
  br i1 %cond, label %last, label %middle
middle:
  %b = call [300 x ptr addrspace(10)] @many()
  call void @safepoint()
  call void (...) @use([300 x ptr addrspace(10)] %b)
  br label %done
last:
  call void @safepoint()
  call void (...) @use([300 x ptr addrspace(10)] %a)
  br label %done
done:
  call void (...) @use([300 x ptr addrspace(10)] %c)
  ret void
}
