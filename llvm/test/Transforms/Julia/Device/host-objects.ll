; What a module tells of its constants.
; RUN: split-file %s %t
; DEFINE: %{lower} = opt -S -passes='julia-device<julia=1.13>' %nvptx

; RUN: cat %t/valid.ll %t/objects.ll | %{lower} | FileCheck %s --implicit-check-not=julia.objects
; CHECK-DAG: @[[PAIR:.*]] = {{.*}} { i64 0, i64 140000000001024, ptr {{.*}}@[[BOX:julia_object[_0-9]*]], i64 16){{.*}}, ptr inttoptr (i64 140000000000032 to ptr) }
; CHECK-DAG: @[[BOX]] = {{.*}} { i64 0, i64 256, [8 x i8] c"\07\00\00\00\00\00\00\00" }
; CHECK-DAG: @[[SYMBOL:.*]] = {{.*}} { i64 0, i64 112, i64 0 }
; CHECK-LABEL: @boxed(
; CHECK-NEXT: store i64 7
; CHECK-LABEL: @tag(
; CHECK: icmp eq ptr %{{.*}}, inttoptr (i64 140000000000032 to ptr)
; CHECK: select {{.*}}@[[SYMBOL]]

; RUN: cat %t/refused.ll %t/objects.ll | not %{lower} 2>&1 | FileCheck %s --check-prefix=REFUSED
; REFUSED: in mutable: the kernel uses an object in host memory: `TABLE`, of type Vector{Main.T}
; REFUSED: in variable: the global `scale` is not a constant{{$}}
; REFUSED: in compares: argument 2 (name) of the kernel is compared with a constant that has another address on the host
; REFUSED: in stores: the kernel stores a constant that has another address on the host

; RUN: cat %t/valid.ll %t/objects.ll | sed 's/i64 0, i64 8}/i64 0, i64 16}/' | not %{lower} 2>&1 | FileCheck %s --check-prefix=MALFORMED
; MALFORMED: each entry of !julia.objects must have

; Without addresses, the symbols are still two.
; RUN: %{lower} %t/null.ll | FileCheck %s --check-prefix=NULL
; NULL: zext i1 %c

;--- objects.ll
!julia.objects = !{!1, !2, !3, !4, !5, !6}
!1 = !{i64 140000000000000, !"value", !"", i64 256, !"\07\00\00\00\00\00\00\00"}
!2 = !{i64 140000000000016, !"value", !"", i64 140000000001024, !"\00\C0\44\4A\54\7F\00\00\20\C0\44\4A\54\7F\00\00", i64 0, i64 8}
!3 = !{i64 140000000000032, !"symbol", !"yes", i64 112, i64 8}
!4 = !{i64 140000000000048, !"value", !"TABLE", i64 140000000002048, i64 24}
!5 = !{i64 140000000002048, !"type", !"Base.Vector{Main.T}", i64 32, i64 8}
!6 = !{i64 140000000000080, !"variable", !"Main.scale", i64 140000000003072, i64 8}

;--- valid.ll
@"jl_global#1" = internal global ptr inttoptr (i64 140000000000000 to ptr), !julia.constgv !{}
declare ptr addrspace(10) @julia.typeof(ptr addrspace(10))

define void @boxed(ptr addrspace(1) %out) {
  %box = load ptr, ptr @"jl_global#1"
  %x = load i64, ptr %box
  store i64 %x, ptr addrspace(1) %out
  ret void
}

define ptr addrspace(10) @tag(i64 %i) {
  %slot = getelementptr ptr, ptr inttoptr (i64 140000000000016 to ptr), i64 %i
  %object = load ptr addrspace(10), ptr %slot
  %type = call ptr addrspace(10) @julia.typeof(ptr addrspace(10) %object)
  ret ptr addrspace(10) %type
}

;--- refused.ll
@"jl_sym#no#1" = internal global ptr null, !julia.constgv !{}
declare ptr addrspace(10) @jl_get_binding_value_seqcst(ptr)

define i64 @mutable() {
  %length = load i64, ptr inttoptr (i64 140000000000064 to ptr)
  ret i64 %length
}

define ptr addrspace(10) @variable() {
  %value = call ptr addrspace(10) @jl_get_binding_value_seqcst(ptr inttoptr (i64 140000000000080 to ptr))
  ret ptr addrspace(10) %value
}

define ptx_kernel void @compares(ptr addrspace(1) %out, ptr addrspace(10) %name) {
  %address = load ptr, ptr @"jl_sym#no#1"
  %no = addrspacecast ptr %address to ptr addrspace(10)
  %same = icmp eq ptr addrspace(10) %name, %no
  store i1 %same, ptr addrspace(1) %out
  ret void
}

define ptx_kernel void @stores(ptr addrspace(1) %out) {
  %address = load ptr, ptr @"jl_sym#no#1"
  store ptr %address, ptr addrspace(1) %out
  ret void
}

;--- null.ll
@"jl_sym#odd#1" = internal global ptr null, !julia.constgv !{}
@"jl_sym#even#2" = internal global ptr null, !julia.constgv !{}

define i8 @is_odd(i1 %c) {
  %odd = load ptr, ptr @"jl_sym#odd#1"
  %even = load ptr, ptr @"jl_sym#even#2"
  %chosen = select i1 %c, ptr %odd, ptr %even
  %same = icmp eq ptr %chosen, %odd
  %result = zext i1 %same to i8
  ret i8 %result
}
