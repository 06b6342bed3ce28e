/* Runs the export on QEMU's bare Cortex-M4, with no heap to link against.
 *
 * Reads a mission and casts from casts.bin. Writes each reply and its instructions to replies.bin,
 * and the bytes of flash, static RAM and stack to sizes.bin.
 */
#include "buoy.h"

#define MOST_SAMPLES 800
#define STACK_PAINT 0xC1EC0A57u
#define CALIBRATION_LOOPS 1000000u

#define CPACR (*(volatile uint32_t *)0xE000ED88)
#define FPU_ON (0xFu << 20)
#define SYSTICK_CONTROL (*(volatile uint32_t *)0xE000E010)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xE000E014)
#define SYSTICK_VALUE (*(volatile uint32_t *)0xE000E018)
#define SYSTICK_ON 5u
#define SYSTICK_MASK 0xFFFFFFu

/* ARM's semihosting calls, file modes and reasons to exit. */
enum { OPEN = 1, WRITE = 5, READ = 6, EXIT = 0x18 };
enum { TO_READ = 1, TO_WRITE = 5 };
enum { FAILED = 0x20023, FINISHED = 0x20026 };

extern uint32_t data_image[], data_start[], data_end[], bss_end[], stack_top[];
extern char flash_end[], ram_start[];

static clinecast_state state;
static float samples[3 * MOST_SAMPLES];

static uint32_t ask_host(uint32_t call, uint32_t argument)
{
    register uint32_t r0 __asm__("r0") = call, r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static uint32_t on_file(uint32_t call, uint32_t first, uint32_t second, uint32_t third)
{
    uint32_t arguments[] = {first, second, third};
    return ask_host(call, (uint32_t)arguments);
}

#define OPENED(name, mode) on_file(OPEN, (uint32_t)name, mode, sizeof name - 1)
#define MOVED(call, file, data, bytes) (on_file(call, file, (uint32_t)(data), bytes) == 0)

static void fail(void) { ask_host(EXIT, FAILED); }

/* Under -icount, the timer advances by a fixed number of instructions a tick. */
static uint32_t ticks_since(uint32_t start) { return (start - SYSTICK_VALUE) & SYSTICK_MASK; }

static double instructions_per_tick(void)
{
    uint32_t left = CALIBRATION_LOOPS, start = SYSTICK_VALUE;
    __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(left) : : "cc");
    return 2.0 * CALIBRATION_LOOPS / ticks_since(start);
}

__attribute__((noinline)) static void run_casts(void)
{
    uint32_t in = OPENED("casts.bin", TO_READ), out = OPENED("replies.bin", TO_WRITE);
    double per_tick = instructions_per_tick(), heading[4];
    clinecast_mission mission;

    if (!MOVED(READ, in, &mission, sizeof mission) || !clinecast_start(&state, &mission))
        fail();
    while (MOVED(READ, in, heading, sizeof heading)) {
        size_t count = (size_t)heading[3];
        clinecast_cast cast = {
            heading[0], heading[1], heading[2], samples, samples + count, samples + 2 * count, count
        };
        if (count > MOST_SAMPLES || !MOVED(READ, in, samples, 3 * count * sizeof(float)))
            fail();
        uint32_t start = SYSTICK_VALUE;
        clinecast_reply reply = clinecast_step(&state, &mission, &cast);
        double instructions = per_tick * ticks_since(start);
        if (!MOVED(WRITE, out, &reply, sizeof reply) || !MOVED(WRITE, out, &instructions, 8))
            fail();
    }
}

void reset(void)
{
    volatile uint32_t *word, *stack_now;

    CPACR |= FPU_ON;
    SYSTICK_RELOAD = SYSTICK_MASK;
    SYSTICK_CONTROL = SYSTICK_ON;
    __asm__ volatile("dsb\n isb\n mov %0, sp" : "=r"(stack_now));
    for (word = data_start; word < stack_now; word++)
        *word = word < data_end ? data_image[word - data_start] : word < bss_end ? 0 : STACK_PAINT;

    run_casts();

    for (word = bss_end; *word == STACK_PAINT; word++)
        continue;
    uint32_t sizes[] = {
        (uint32_t)flash_end, (char *)bss_end - ram_start, (char *)stack_top - (char *)word
    };
    bool stack_fitted = word > bss_end;
    bool written = MOVED(WRITE, OPENED("sizes.bin", TO_WRITE), sizes, sizeof sizes);
    ask_host(EXIT, stack_fitted && written ? FINISHED : FAILED);
}

/* The first stack pointer, then the handlers of a reset, an NMI and a hard fault. */
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fail, fail}};
