; Julia 1.13 gives Nothing a small tag, which moves those of the integers.
; DEFINE: %{fold} = opt -S %nvptx -passes=jl-device-boxes,jl-device-constants
; RUN: %{fold} -julia-version=1.12 %s | FileCheck %s --check-prefixes=CHECK,OLD
; RUN: %{fold} -julia-version=1.13 %s | FileCheck %s --check-prefixes=CHECK,NEW

; The version matters only to a module that reads tags.
; RUN: not %{fold} %s 2>&1 | FileCheck %s --check-prefix=OPEN
; RUN: sed '/call.*julia.typeof/d' %s | %{fold} | FileCheck %s --check-prefixes=CHECK,OLD
; OPEN: differ in a small type tag for Nothing; give the version

; OLD-DAG: @julia_object_nothing = {{.*}}i64 140000000000000{{[ ,]}}
; NEW-DAG: @julia_object_nothing = {{.*}}i64 208{{[ ,]}}
; CHECK-DAG: @julia_object_true = {{.*}}i64 192{{[ ,]}}
@"+Core.Nothing#1" = internal global ptr inttoptr (i64 140000000000000 to ptr), !julia.constgv !{}
@jl_nothing = external constant ptr
@jl_true = external constant ptr

; CHECK-LABEL: @boxes(
; OLD: @julia.gc_alloc_obj({{.*}}(i64 208 to ptr)
; NEW: @julia.gc_alloc_obj({{.*}}(i64 224 to ptr)
; OLD: @julia.gc_alloc_obj({{.*}}(i64 256 to ptr)
; NEW: @julia.gc_alloc_obj({{.*}}(i64 272 to ptr)
define void @boxes(ptr %out) {
  %char = call ptr addrspace(10) @ijl_box_char(i32 1)
  %int = call ptr addrspace(10) @ijl_box_int64(i64 1)
  %type = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %int)
  %nothing = load ptr, ptr @jl_nothing
  store volatile ptr %nothing, ptr %out
  %true = load ptr, ptr @jl_true
  store volatile ptr %true, ptr %out
  ret void
}

declare ptr addrspace(10) @ijl_box_char(i32)
declare ptr addrspace(10) @ijl_box_int64(i64)
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))
