define float @first_of(ptr addrspace(11) align 8 dereferenceable(16) %a) {
  %stack = call ptr @julia.get_pgcstack()
  %field = getelementptr i8, ptr addrspace(11) %a, i64 8
  %length = load i64, ptr addrspace(11) %field, !invariant.load !1
  %empty = icmp eq i64 %length, 0
  br i1 %empty, label %fail, label %pass
fail:
  call void @j_throw_boundserror_2(ptr addrspace(11) %a)
  unreachable
pass:
  %data = load ptr addrspace(1), ptr addrspace(11) %a, !invariant.load !1
  %x = load float, ptr addrspace(1) %data
  ret float %x
}

define i64 @unused() {
  ret i64 0
}

declare ptr @julia.get_pgcstack()
declare void @j_throw_boundserror_2(ptr addrspace(11)) noreturn

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"julia.version", !"1.12"}
!1 = !{}
