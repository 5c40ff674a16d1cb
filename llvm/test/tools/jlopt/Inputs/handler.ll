declare { i32, ptr } @julia.except_enter(ptr) returns_twice

define void @f(ptr %task) {
  %state = call { i32, ptr } @julia.except_enter(ptr %task)
  ret void
}
