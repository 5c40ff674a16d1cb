; The time of si-form-memory-clauses grows with the square of a function's
; blocks, so a module with a very large function does without it.
; REQUIRES: amdgpu-registered-target
; DEFINE: %{blocks} = 0
; DEFINE: %{compile} = %python -c "print(open(r'%s').read().replace('; ' + 'BLOCKS', ''.join( \
; DEFINE:   f'%%c{n} = load volatile i1, ptr addrspace(1) %%q\nbr i1 %%c{n}, label %%b{n}, label %%exit\nb{n}:\n' \
; DEFINE:   for n in range(%{blocks}))))" \
; DEFINE:   | llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -verify-machineinstrs -stop-after=si-form-memory-clauses

; REDEFINE: %{blocks} = 900
; RUN: %{compile} | FileCheck %s --check-prefix=FORMED
; REDEFINE: %{blocks} = 1100
; RUN: %{compile} | FileCheck %s --implicit-check-not=KILL

; CHECK:  GLOBAL_LOAD_DWORD
; FORMED: KILL
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %a.at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %b.at = getelementptr i64, ptr addrspace(1) %q, i32 %i
  %a = load i32, ptr addrspace(1) %a.at
  %b = load i32, ptr addrspace(1) %b.at
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %p
  ; BLOCKS
  br label %exit
exit:
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.lowered", i32 1}
