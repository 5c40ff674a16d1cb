//===- OldSystems.cpp - What older systems lack ---------------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Debian's archives use two functions that RHEL 9 lacks, or has only in an
/// older version. Linking these in their place lets the result load there.
///
//===----------------------------------------------------------------------===//

#include <cstdint>
#include <mutex>
#include <pthread.h>
#include <random>

#pragma GCC visibility push(hidden)

#ifdef __GLIBC__
/// From glibc 2.36.
uint32_t getRandomNumber() asm("arc4random");
uint32_t getRandomNumber() { return std::random_device()(); }
#endif

#ifdef __GLIBCXX__
/// std::condition_variable::wait, which got a new version in GCC 12. That class
/// holds only the condition.
void waitForCondition(pthread_cond_t *, std::unique_lock<std::mutex> &) asm(
    "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE");
void waitForCondition(pthread_cond_t *Condition,
                      std::unique_lock<std::mutex> &Lock) {
  pthread_cond_wait(Condition, Lock.mutex()->native_handle());
}
#endif

#pragma GCC visibility pop
