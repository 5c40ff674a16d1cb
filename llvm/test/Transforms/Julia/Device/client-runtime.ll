; The rest of what GPUCompiler.jl puts into a module.
; RUN: split-file %s %t
; DEFINE: %{lower} = opt -S -passes='julia-device<julia=1.12>' %nvptx

; RUN: %{lower} %t/runtime.ll | FileCheck %s --implicit-check-not=jl_int64_type --implicit-check-not=malloc --implicit-check-not=gpu_static_assert
; CHECK-DAG: @[[NAME:.*]] = {{.*}} c"ErrorException\00"
; CHECK-DAG: @[[FILE:.*]] = {{.*}} c"kernel.jl\00"
; CHECK-LABEL: @boxes(
; CHECK-NEXT: store i64 %x, ptr addrspace(1) %out
; CHECK-LABEL: @symbols({{.*}}, ptr {{.*}}%name)
; CHECK: icmp eq ptr {{.*}}inttoptr (i64 140000000000000 to ptr)
; CHECK-LABEL: @throws(
; CHECK: call void @gpu_report_exception_name({{.*}}@[[NAME]]
; CHECK-NEXT: call void @gpu_report_exception_frame(i32 1, {{.*}}@[[FILE]] to ptr), i32 7)
; CHECK-NEXT: call void @gpu_signal_exception({ i64, i32 } %state)
; CHECK-LABEL: @divides(
; CHECK: call double @llvm.nvvm.rsqrt.approx.d(double %x)
; CHECK: call double @llvm.nvvm.rcp.approx.ftz.d(double %y)
; CHECK: fdiv double %x, %y

; RUN: not %{lower} %t/reads.ll 2>&1 | FileCheck %s --check-prefix=READS
; READS: argument 2 (text) of the kernel is a tracked pointer to a host object

;--- runtime.ll
@sm_major = private global i32 9
@"jl_sym#yes#1" = private global ptr inttoptr (i64 140000000000000 to ptr), !julia.constgv !{}

declare { i64, i32 } @julia.gpu.state_getter()
declare ptr addrspace(10) @jl_int64_type()
declare ptr @malloc(i64)
declare void @ijl_error(ptr)
declare void @gpu_static_assert()
declare void @sink(...)

define internal ptr @gpu_malloc(i64 %size) {
  %memory = call ptr @malloc(i64 %size)
  ret ptr %memory
}

define internal ptr addrspace(10) @ijl_box_int64(i64 %x) noinline {
  %memory = call ptr @gpu_malloc(i64 16)
  %tag = load i64, ptr @jl_int64_type
  store i64 %tag, ptr %memory
  %payload = getelementptr i8, ptr %memory, i64 8
  store i64 %x, ptr %payload
  %box = addrspacecast ptr %payload to ptr addrspace(10)
  ret ptr addrspace(10) %box
}

define internal void @gpu_report_exception_name(ptr %name) noinline {
  call void (...) @sink(ptr %name)
  ret void
}

define internal void @gpu_report_exception_frame(i32 %index, ptr %function, ptr %file, i32 %line) noinline {
  call void (...) @sink(ptr %function, ptr %file)
  ret void
}

define internal void @gpu_signal_exception() noinline {
  %state = call { i64, i32 } @julia.gpu.state_getter()
  %address = extractvalue { i64, i32 } %state, 0
  %flag = inttoptr i64 %address to ptr
  store i32 1, ptr %flag
  ret void
}

define ptx_kernel void @boxes(ptr addrspace(1) %out, i64 %x) {
  %box = call ptr addrspace(10) @ijl_box_int64(i64 %x)
  %field = addrspacecast ptr addrspace(10) %box to ptr addrspace(11)
  %value = load i64, ptr addrspace(11) %field
  store i64 %value, ptr addrspace(1) %out
  ret void
}

define ptx_kernel void @symbols(ptr addrspace(1) %out, ptr addrspace(10) %name) {
  %address = load ptr, ptr @"jl_sym#yes#1"
  %yes = addrspacecast ptr %address to ptr addrspace(10)
  %same = icmp eq ptr addrspace(10) %name, %yes
  store i1 %same, ptr addrspace(1) %out
  ret void
}

define ptx_kernel void @throws(i1 %bad) !dbg !3 {
  br i1 %bad, label %throw, label %done
throw:
  call void @ijl_error(ptr null), !dbg !4
  unreachable
done:
  ret void
}

define ptx_kernel void @asks_for_the_gpu() {
  %major = load i32, ptr @sm_major
  %old = icmp ult i32 %major, 7
  br i1 %old, label %fail, label %done
fail:
  call void @gpu_static_assert()
  br label %done
done:
  ret void
}

define ptx_kernel void @divides(ptr addrspace(1) %out, double %x, double %y) {
  %root = call fast double @llvm.sqrt.f64(double %x)
  %inverse = fdiv fast double 1.0, %root
  store volatile double %inverse, ptr addrspace(1) %out
  %fast = fdiv fast double 3.0, %y
  store volatile double %fast, ptr addrspace(1) %out
  %exact = fdiv double %x, %y
  store volatile double %exact, ptr addrspace(1) %out
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "kernel.jl", directory: ".")
!3 = distinct !DISubprogram(name: "throws", file: !2, line: 5, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 7, scope: !3)

;--- reads.ll
define ptx_kernel void @length(ptr addrspace(1) %out, ptr addrspace(10) %text) {
  %field = addrspacecast ptr addrspace(10) %text to ptr addrspace(11)
  %length = load i64, ptr addrspace(11) %field
  store i64 %length, ptr addrspace(1) %out
  ret void
}
