/* Preloaded, this hides from a process all that its CPU has beyond AVX2. ONNX Runtime has no setting for that.
   The kernel turns each CPUID instruction into a signal, which is answered here. */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
    if (info->si_code != SI_KERNEL || *(unsigned short *)registers[REG_RIP] != 0xA20F) { /* a real fault */
        signal(number, SIG_DFL);
        return;
    }
    allow_cpuid(1);
    __cpuid_count(leaf, subleaf, a, b, c, d);
    allow_cpuid(0);
    if (leaf == 7 && subleaf == 0) { /* AVX-512, GFNI and AMX */
        b &= ~0xDC230000;
        c &= ~0x00005942;
        d &= ~0x03C0010C;
    } else if (leaf == 7) { /* AVX-VNNI, bf16 and all that came later */
        a = b = c = d = 0;
    }
    registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
    registers[REG_RIP] += 2;
}

extern int __sigaction(int number, const struct sigaction *action, struct sigaction *former);

/* OCR-D's cysignals would take the signal for itself. */
int sigaction(int number, const struct sigaction *action, struct sigaction *former) {
    return __sigaction(number, number == SIGSEGV ? NULL : action, former);
}

__attribute__((constructor)) static void start(void) {
    __sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
    if (allow_cpuid(0)) {
        perror("--avx2: this machine cannot intercept CPUID");
        _exit(1);
    }
}
