//! Hints that make large tables cheaper to fill and to probe. None changes a result.

use bytemuck::Zeroable;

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

/// A vector of zeros, on huge pages where the system offers them.
pub fn zeroed_large<T: Zeroable>(len: usize) -> Vec<T> {
    let values = bytemuck::zeroed_vec(len);
    ask_for_huge_pages(&values);
    values
}

/// [`Vec::reserve`], on huge pages where the system offers them.
#[inline]
pub fn reserve_large<T>(values: &mut Vec<T>, additional: usize) {
    if values.capacity() - values.len() < additional {
        values.reserve(additional);
        ask_for_huge_pages(values);
    }
}

/// One fault then maps 2 MiB, not 4 KiB, and random probes stop missing the TLB.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(values: &Vec<T>) {
    const PAGE: usize = 4096;
    let bytes = values.capacity() * size_of::<T>();
    if bytes >= 2 << 20 {
        // Advice for only part of a mapping would split it, and `realloc` could no longer remap it.
        let before = values.as_ptr().addr() % PAGE;
        let start = values.as_ptr().wrapping_byte_sub(before);
        // SAFETY: the pages are mapped, and this advice changes neither their contents nor access.
        unsafe { libc::madvise(start.cast_mut().cast(), before + bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &Vec<T>) {}
