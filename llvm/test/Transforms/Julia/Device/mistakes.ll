; What only looks like a throw is refused.
; RUN: not opt -disable-output -passes='julia-device<julia=1.12>' %nvptx %s 2>&1 | FileCheck %s --implicit-check-not='in arm' --implicit-check-not='in serves'

@"jl_sym#y#1" = private global ptr inttoptr (i64 140000000000000 to ptr), !julia.constgv !{}
@"jl_global#2" = private global ptr inttoptr (i64 140000000000016 to ptr), !julia.constgv !{}

declare ptr addrspace(10) @julia.call(ptr, ptr addrspace(10), ...)
declare ptr addrspace(10) @jl_f_getfield(ptr addrspace(10), ptr, i32)
declare ptr addrspace(10) @jl_f_throw_methoderror(ptr addrspace(10), ptr, i32)
declare ptr addrspace(10) @ijl_apply_generic(ptr addrspace(10), ptr, i32)
declare ptr addrspace(10) @ijl_get_binding_value(ptr)
declare void @ijl_throw(ptr addrspace(12))
declare void @ijl_error(ptr)

; CHECK: in field: the access to the field `y` always fails
define ptx_kernel void @field(i1 %inside) {
  br i1 %inside, label %body, label %done
body:
  %address = load ptr, ptr @"jl_sym#y#1"
  %name = addrspacecast ptr %address to ptr addrspace(10)
  call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr @jl_f_getfield, ptr addrspace(10) null, ptr addrspace(10) null, ptr addrspace(10) %name)
  unreachable
done:
  ret void
}

; CHECK: in method: no method of the function `+` takes these arguments
define ptx_kernel void @method(i1 %inside) {
  br i1 %inside, label %body, label %done
body:
  %address = load ptr, ptr @"jl_global#2"
  %plus = addrspacecast ptr %address to ptr addrspace(10)
  call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr @jl_f_throw_methoderror, ptr addrspace(10) null, ptr addrspace(10) %plus)
  unreachable
done:
  ret void
}

; Julia 1.10 does not inline what always fails.
define internal void @fails() noinline noreturn {
  call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr @ijl_apply_generic, ptr addrspace(10) null)
  unreachable
}

define ptx_kernel void @arm(i8 %selector) {
  %index = and i8 %selector, 127
  %is_nothing = icmp eq i8 %index, 1
  br i1 %is_nothing, label %nothing, label %done
nothing:
  call void @fails()
  unreachable
done:
  ret void
}

; CHECK: in stores_then_throws: a call into the Julia runtime: ijl_get_binding_value
define ptx_kernel void @stores_then_throws(ptr addrspace(1) %out) {
  %box = call ptr addrspace(10) @ijl_get_binding_value(ptr null)
  %field = addrspacecast ptr addrspace(10) %box to ptr addrspace(11)
  %value = load float, ptr addrspace(11) %field
  store float %value, ptr addrspace(1) %out
  call void @ijl_error(ptr null)
  unreachable
}

; CHECK: in calls_then_throws: dynamic dispatch
define ptx_kernel void @calls_then_throws() {
  call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr @ijl_apply_generic, ptr addrspace(10) null)
  call void @ijl_error(ptr null)
  unreachable
}

define ptx_kernel void @serves_the_throw(i1 %bad) {
  br i1 %bad, label %throw, label %done
throw:
  %error = call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr @ijl_apply_generic, ptr addrspace(10) null)
  %thrown = addrspacecast ptr addrspace(10) %error to ptr addrspace(12)
  call void @ijl_throw(ptr addrspace(12) %thrown)
  unreachable
done:
  ret void
}

!julia.objects = !{!9}
!9 = !{i64 140000000000016, !"function", !"+", i64 140000000001024, !""}
