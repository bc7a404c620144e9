#![no_std]
#![no_main]

mod counting {
    pub struct Tally(pub u32);

    impl Tally {
        #[inline(never)]
        pub fn add_all(&mut self, values: &[u32]) {
            self.0 = values.iter().fold(self.0, |sum, value| sum.rotate_left(3) ^ value);
        }
    }
}

#[no_mangle]
pub extern "C" fn main(values: &[u32; 64], count: usize) -> u32 {
    let mut tally = counting::Tally(1);
    tally.add_all(&values[..count % 64]);
    tally.0
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
