//! Hints that make large tables cheaper to fill and to probe. None changes a result.

/// Starts loading `values[index]` into the cache. The index may be out of range.
#[inline(always)]
pub fn prefetch<T>(values: &[T], index: usize) {
    let address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 processor has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// A vector of `value`s for a table that is probed at random, on huge pages if the system has them.
///
/// It touches every page, since one that is read before it is written would fault twice. Buffers
/// that are walked in order use [`will_write`]: in a virtual machine, fresh huge pages can be slow.
pub fn random_access_table<T: Clone>(len: usize, value: T) -> Vec<T> {
    let mut values = Vec::with_capacity(len);
    if len * size_of::<T>() >= 2 << 20 {
        advise(values.spare_capacity_mut(), Advice::HugePages);
    }
    values.resize(len, value);
    values
}

/// Maps the pages of `values` with one call, which is cheaper than a fault for each.
pub fn will_write<T>(values: &mut [T]) {
    if size_of_val(values) >= 32 << 10 {
        advise(values, Advice::Populate);
    }
}

/// Makes room for `additional` values that are about to be appended, as [`will_write`] does.
pub fn will_append<T>(values: &mut Vec<T>, additional: usize) {
    /// Allocators give a block of this size its own mapping, which then grows without a copy.
    /// Until it is written, it takes no memory.
    const OWN_MAPPING: usize = 33 << 20;
    if size_of_val(&values[..]) >= 256 << 10 {
        values.reserve((OWN_MAPPING / size_of::<T>()).saturating_sub(values.len()));
    }
    values.reserve(additional);
    will_write(&mut values.spare_capacity_mut()[..additional]);
}

/// [`Vec::extend_from_slice`] for a vector that may grow large.
pub fn append<T: Clone>(values: &mut Vec<T>, more: &[T]) {
    will_append(values, more.len());
    values.extend_from_slice(more);
}

/// Gives memory that was freed back to the system. glibc would keep it for the thread that had it.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this may be called at any time, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

enum Advice {
    HugePages,
    Populate,
}

/// An old kernel may refuse the advice, which does no harm.
#[cfg(target_os = "linux")]
fn advise<T>(values: &mut [T], advice: Advice) {
    const PAGE: usize = 4096;
    let advice = match advice {
        Advice::HugePages => libc::MADV_HUGEPAGE,
        Advice::Populate => libc::MADV_POPULATE_WRITE,
    };
    let before = values.as_ptr().addr() % PAGE;
    let start = values.as_mut_ptr().wrapping_byte_sub(before);
    // SAFETY: the pages are mapped, and neither advice changes their contents or their access.
    unsafe { libc::madvise(start.cast(), before + size_of_val(values), advice) };
}

#[cfg(not(target_os = "linux"))]
fn advise<T>(_: &mut [T], _: Advice) {}
