; The pools of 32-bit platforms, as offsets from the first and sizes of cells.
; DEFINE: %{lower} = opt -S %s -data-layout=p:32:32 -passes='jl-final-lower-gc<tls-gc-pools=0>'
; RUN: %{lower} -mtriple=i686-linux-gnu -julia-version=1.11 | FileCheck %s --check-prefix=TWELVE
; RUN: %{lower} -mtriple=i686-linux-gnu -julia-version=1.12 | FileCheck %s
; RUN: %{lower} -mtriple=i686-w64-mingw32 -julia-version=1.11 | FileCheck %s
; RUN: %{lower} -mtriple=armv7l-linux-gnueabihf -julia-version=1.11 | FileCheck %s
; RUN: not %{lower} -mtriple=mips-linux-gnu -julia-version=1.11 2>&1 | FileCheck %s --check-prefix=OTHER
; OTHER: are known only for 64-bit pointers and for 32-bit x86 and ARM

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @julia.gc_alloc_bytes(ptr, i32, i32)

define void @sizes(ptr %state, i32 %type) {
  %stack = call ptr @julia.get_pgcstack()
; CHECK:  %of0 = {{.*}}(ptr %state, i32 12, i32 8, i32 %type)
; TWELVE: %of0 = {{.*}}(ptr %state, i32 12, i32 8, i32 %type)
  %of0 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %state, i32 0, i32 %type)
; CHECK:  %of4 = {{.*}}(ptr %state, i32 12, i32 8, i32 %type)
; TWELVE: %of4 = {{.*}}(ptr %state, i32 24, i32 12, i32 %type)
  %of4 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %state, i32 4, i32 %type)
; CHECK:  %of8 = {{.*}}(ptr %state, i32 24, i32 16, i32 %type)
; TWELVE: %of8 = {{.*}}(ptr %state, i32 24, i32 12, i32 %type)
  %of8 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %state, i32 8, i32 %type)
; CHECK:  %of12 = {{.*}}(ptr %state, i32 24, i32 16, i32 %type)
; TWELVE: %of12 = {{.*}}(ptr %state, i32 36, i32 16, i32 %type)
  %of12 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %state, i32 12, i32 %type)
; CHECK:  %of13 = {{.*}}(ptr %state, i32 48, i32 32, i32 %type)
; TWELVE: %of13 = {{.*}}(ptr %state, i32 60, i32 32, i32 %type)
  %of13 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %state, i32 13, i32 %type)
; CHECK:  %of2028 = {{.*}}(ptr %state, i32 588, i32 2032, i32 %type)
; TWELVE: %of2028 = {{.*}}(ptr %state, i32 600, i32 2032, i32 %type)
  %of2028 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %state, i32 2028, i32 %type)
; CHECK:  %of2029 = {{.*}}(ptr %state, i32 2033, i32 %type)
; TWELVE: %of2029 = {{.*}}(ptr %state, i32 2033, i32 %type)
  %of2029 = call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %state, i32 2029, i32 %type)
  ret void
}
