	.file	"compile_me.cc"
	.text
	.section	.text._ZNKSt5ctypeIcE8do_widenEc,"axG",@progbits,_ZNKSt5ctypeIcE8do_widenEc,comdat
	.align 2
	.p2align 4
	.weak	_ZNKSt5ctypeIcE8do_widenEc
	.type	_ZNKSt5ctypeIcE8do_widenEc, @function
_ZNKSt5ctypeIcE8do_widenEc:
.LASANPC1674:
.LFB1674:
	.cfi_startproc
	movl	%esi, %eax
	ret
	.cfi_endproc
.LFE1674:
	.size	_ZNKSt5ctypeIcE8do_widenEc, .-_ZNKSt5ctypeIcE8do_widenEc
	.section	.text._ZNKSt5ctypeIcE9do_narrowEcc,"axG",@progbits,_ZNKSt5ctypeIcE9do_narrowEcc,comdat
	.align 2
	.p2align 4
	.weak	_ZNKSt5ctypeIcE9do_narrowEcc
	.type	_ZNKSt5ctypeIcE9do_narrowEcc, @function
_ZNKSt5ctypeIcE9do_narrowEcc:
.LASANPC1676:
.LFB1676:
	.cfi_startproc
	movl	%esi, %eax
	ret
	.cfi_endproc
.LFE1676:
	.size	_ZNKSt5ctypeIcE9do_narrowEcc, .-_ZNKSt5ctypeIcE9do_narrowEcc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC5989:
.LFB5989:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L5
	cmpl	$1, %edx
	jne	.L7
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L11
	movq	%rsi, (%rdi)
.L7:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L5:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L12
	leaq	_ZTINSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
.L11:
	.cfi_restore_state
	call	__asan_report_store8@PLT
.L12:
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE5989:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6024:
.LFB6024:
	.cfi_startproc
	movq	%rsi, %rax
	movq	%rsi, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L14
	testb	%al, %al
	jne	.L24
.L14:
	movzbl	(%rsi), %edx
	cmpb	$10, %dl
	setne	%al
	cmpb	$13, %dl
	setne	%dl
	andl	%edx, %eax
	ret
.L24:
	pushq	%rax
	.cfi_def_cfa_offset 16
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
	.cfi_endproc
.LFE6024:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6027:
.LFB6027:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L26
	cmpl	$1, %edx
	jne	.L28
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L32
	movq	%rsi, (%rdi)
.L28:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L26:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L33
	leaq	_ZTINSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
.L32:
	.cfi_restore_state
	call	__asan_report_store8@PLT
.L33:
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE6027:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6031:
.LFB6031:
	.cfi_startproc
	movq	%rsi, %rax
	movq	%rsi, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L35
	testb	%al, %al
	jne	.L45
.L35:
	movzbl	(%rsi), %edx
	cmpb	$10, %dl
	setne	%al
	cmpb	$13, %dl
	setne	%dl
	andl	%edx, %eax
	ret
.L45:
	pushq	%rax
	.cfi_def_cfa_offset 16
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
	.cfi_endproc
.LFE6031:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6053:
.LFB6053:
	.cfi_startproc
	movq	%rsi, %rax
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	movq	%rsi, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L47
	testb	%al, %al
	jne	.L62
.L47:
	leaq	1(%rdi), %rax
	movzbl	(%rsi), %ecx
	movq	%rax, %rdx
	movq	%rax, %rsi
	shrq	$3, %rdx
	andl	$7, %esi
	movzbl	2147450880(%rdx), %edx
	cmpb	%sil, %dl
	jg	.L48
	testb	%dl, %dl
	jne	.L63
.L48:
	cmpb	%cl, 1(%rdi)
	sete	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
.L63:
	.cfi_restore_state
	movq	%rax, %rdi
	call	__asan_report_load1@PLT
.L62:
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
	.cfi_endproc
.LFE6053:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6061:
.LFB6061:
	.cfi_startproc
	movq	%rsi, %rax
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	movq	%rsi, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L65
	testb	%al, %al
	jne	.L80
.L65:
	leaq	8(%rdi), %rdx
	movzbl	(%rsi), %ecx
	movq	%rdx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	testb	%al, %al
	je	.L66
	jle	.L81
.L66:
	cmpb	%cl, 8(%rdi)
	sete	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
.L81:
	.cfi_restore_state
	movq	%rdx, %rdi
	call	__asan_report_load1@PLT
.L80:
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
	.cfi_endproc
.LFE6061:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6179:
.LFB6179:
	.cfi_startproc
	movq	%rdi, %rax
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L93
	movq	%rsi, %rax
	movq	%rsi, %rdx
	movq	(%rdi), %rdi
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L84
	testb	%al, %al
	jne	.L94
.L84:
	movzbl	(%rsi), %edx
	movq	%rdx, %rcx
	shrq	$6, %rdx
	leaq	120(%rdi,%rdx,8), %rax
	movq	%rax, %rsi
	shrq	$3, %rsi
	cmpb	$0, 2147450880(%rsi)
	jne	.L95
	movl	$1, %eax
	salq	%cl, %rax
	andq	120(%rdi,%rdx,8), %rax
	setne	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
.L94:
	.cfi_restore_state
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L93:
	call	__asan_report_load8@PLT
.L95:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE6179:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6201:
.LFB6201:
	.cfi_startproc
	movq	%rdi, %rax
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L107
	movq	%rsi, %rax
	movq	%rsi, %rdx
	movq	(%rdi), %rdi
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L98
	testb	%al, %al
	jne	.L108
.L98:
	movzbl	(%rsi), %edx
	movq	%rdx, %rcx
	shrq	$6, %rdx
	leaq	128(%rdi,%rdx,8), %rax
	movq	%rax, %rsi
	shrq	$3, %rsi
	cmpb	$0, 2147450880(%rsi)
	jne	.L109
	movl	$1, %eax
	salq	%cl, %rax
	andq	128(%rdi,%rdx,8), %rax
	setne	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
.L108:
	.cfi_restore_state
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L107:
	call	__asan_report_load8@PLT
.L109:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE6201:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6209:
.LFB6209:
	.cfi_startproc
	movq	%rdi, %rax
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L121
	movq	%rsi, %rax
	movq	%rsi, %rdx
	movq	(%rdi), %rdi
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L112
	testb	%al, %al
	jne	.L122
.L112:
	movzbl	(%rsi), %edx
	movq	%rdx, %rcx
	shrq	$6, %rdx
	leaq	128(%rdi,%rdx,8), %rax
	movq	%rax, %rsi
	shrq	$3, %rsi
	cmpb	$0, 2147450880(%rsi)
	jne	.L123
	movl	$1, %eax
	salq	%cl, %rax
	andq	128(%rdi,%rdx,8), %rax
	setne	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
.L122:
	.cfi_restore_state
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L121:
	call	__asan_report_load8@PLT
.L123:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE6209:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6217:
.LFB6217:
	.cfi_startproc
	movq	%rdi, %rax
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L135
	movq	%rsi, %rax
	movq	%rsi, %rdx
	movq	(%rdi), %rdi
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L126
	testb	%al, %al
	jne	.L136
.L126:
	movzbl	(%rsi), %edx
	movq	%rdx, %rcx
	shrq	$6, %rdx
	leaq	128(%rdi,%rdx,8), %rax
	movq	%rax, %rsi
	shrq	$3, %rsi
	cmpb	$0, 2147450880(%rsi)
	jne	.L137
	movl	$1, %eax
	salq	%cl, %rax
	andq	128(%rdi,%rdx,8), %rax
	setne	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
.L136:
	.cfi_restore_state
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L135:
	call	__asan_report_load8@PLT
.L137:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE6217:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail15_BracketMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED2Ev,"axG",@progbits,_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED5Ev,comdat
	.align 2
	.p2align 4
	.weak	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED2Ev
	.type	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED2Ev, @function
_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED2Ev:
.LASANPC7767:
.LFB7767:
	.cfi_startproc
	ret
	.cfi_endproc
.LFE7767:
	.size	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED2Ev, .-_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED2Ev
	.weak	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED1Ev
	.set	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED1Ev,_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED2Ev
	.section	.text._ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED0Ev,"axG",@progbits,_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED5Ev,comdat
	.align 2
	.p2align 4
	.weak	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED0Ev
	.type	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED0Ev, @function
_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED0Ev:
.LASANPC7769:
.LFB7769:
	.cfi_startproc
	movl	$104, %esi
	jmp	_ZdlPvm@PLT
	.cfi_endproc
.LFE7769:
	.size	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED0Ev, .-_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EED0Ev
	.globl	__asan_stack_malloc_1
	.section	.rodata._ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_destroyEv.str1.8,"aMS",@progbits,1
	.align 8
.LC0:
	.string	"2 48 1 7 __a:620 64 16 15 __guard_ptr:621"
	.section	.text._ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_destroyEv,"axG",@progbits,_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_destroyEv,comdat
	.align 2
	.p2align 4
	.weak	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_destroyEv
	.type	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_destroyEv, @function
_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_destroyEv:
.LASANPC7771:
.LFB7771:
	.cfi_startproc
	pushq	%r13
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
	pushq	%r12
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
	movq	%rdi, %r12
	pushq	%rbp
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	pushq	%rbx
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	subq	$104, %rsp
	.cfi_def_cfa_offset 144
	movl	__asan_option_detect_stack_use_after_return(%rip), %eax
	movq	%rsp, %rbx
	movq	%rbx, %r13
	testl	%eax, %eax
	jne	.L147
.L140:
	leaq	64(%rbx), %rdi
	movq	%rbx, %rbp
	leaq	.LC0(%rip), %rcx
	movq	$1102416563, (%rbx)
	movq	%rdi, %rdx
	shrq	$3, %rbp
	movq	%rcx, 8(%rbx)
	leaq	96(%rbx), %rax
	leaq	.LASANPC7771(%rip), %rsi
	shrq	$3, %rdx
	movq	%rsi, 16(%rbx)
	movl	$-235802127, 2147450880(%rbp)
	movl	$-234753551, 2147450884(%rbp)
	movl	$-202178560, 2147450888(%rbp)
	cmpb	$0, 2147450880(%rdx)
	jne	.L148
	leaq	48(%rbx), %rdx
	leaq	72(%rbx), %rdi
	movq	%rdx, -32(%rax)
	movq	%rdi, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L149
	movl	$104, %esi
	movq	%r12, %rdi
	movq	%r12, -24(%rax)
	call	_ZdlPvm@PLT
	cmpq	%rbx, %r13
	jne	.L150
	movq	$0, 2147450880(%rbp)
	movl	$0, 2147450888(%rbp)
.L142:
	addq	$104, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
.L147:
	.cfi_restore_state
	movl	$96, %edi
	call	__asan_stack_malloc_1@PLT
	testq	%rax, %rax
	cmovne	%rax, %rbx
	jmp	.L140
.L150:
	movabsq	$-723401728380766731, %rax
	movq	$1172321806, (%rbx)
	movq	%rax, 2147450880(%rbp)
	movl	$-168430091, 2147450888(%rbp)
	movq	120(%rbx), %rax
	movb	$0, (%rax)
	jmp	.L142
.L149:
	call	__asan_report_store8@PLT
.L148:
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE7771:
	.size	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_destroyEv, .-_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_destroyEv
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6000:
.LFB6000:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L152
	cmpl	$1, %edx
	je	.L153
	cmpl	$2, %edx
	je	.L162
.L156:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L152:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L163
	leaq	_ZTINSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L153:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L164
	movq	%rsi, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L162:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L165
	movq	%rsi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L166
	movq	(%rsi), %rax
	movq	%rax, (%rdi)
	jmp	.L156
.L164:
	call	__asan_report_store8@PLT
.L163:
	call	__asan_report_store8@PLT
.L166:
	movq	%rsi, %rdi
	call	__asan_report_load8@PLT
.L165:
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE6000:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6010:
.LFB6010:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L168
	cmpl	$1, %edx
	je	.L169
	cmpl	$2, %edx
	je	.L178
.L172:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L168:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L179
	leaq	_ZTINSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb0EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L169:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L180
	movq	%rsi, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L178:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L181
	movq	%rsi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L182
	movq	(%rsi), %rax
	movq	%rax, (%rdi)
	jmp	.L172
.L180:
	call	__asan_report_store8@PLT
.L179:
	call	__asan_report_store8@PLT
.L182:
	movq	%rsi, %rdi
	call	__asan_report_load8@PLT
.L181:
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE6010:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6020:
.LFB6020:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L184
	cmpl	$1, %edx
	je	.L185
	cmpl	$2, %edx
	je	.L194
.L188:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L184:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L195
	leaq	_ZTINSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L185:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L196
	movq	%rsi, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L194:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L197
	movq	%rsi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L198
	movq	(%rsi), %rax
	movq	%rax, (%rdi)
	jmp	.L188
.L196:
	call	__asan_report_store8@PLT
.L195:
	call	__asan_report_store8@PLT
.L198:
	movq	%rsi, %rdi
	call	__asan_report_load8@PLT
.L197:
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE6020:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6034:
.LFB6034:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L200
	cmpl	$1, %edx
	je	.L201
	cmpl	$2, %edx
	je	.L210
.L204:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L200:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L211
	leaq	_ZTINSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L201:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L212
	movq	%rsi, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L210:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L213
	movq	%rsi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L214
	movq	(%rsi), %rax
	movq	%rax, (%rdi)
	jmp	.L204
.L212:
	call	__asan_report_store8@PLT
.L211:
	call	__asan_report_store8@PLT
.L214:
	movq	%rsi, %rdi
	call	__asan_report_load8@PLT
.L213:
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE6034:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6041:
.LFB6041:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L216
	cmpl	$1, %edx
	je	.L217
	cmpl	$2, %edx
	je	.L226
.L220:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L216:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L227
	leaq	_ZTINSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L217:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L228
	movq	%rsi, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L226:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L229
	movq	%rsi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L230
	movq	(%rsi), %rax
	movq	%rax, (%rdi)
	jmp	.L220
.L228:
	call	__asan_report_store8@PLT
.L227:
	call	__asan_report_store8@PLT
.L230:
	movq	%rsi, %rdi
	call	__asan_report_load8@PLT
.L229:
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE6041:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6048:
.LFB6048:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L232
	cmpl	$1, %edx
	je	.L233
	cmpl	$2, %edx
	je	.L242
.L236:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L232:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L243
	leaq	_ZTINSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L233:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L244
	movq	%rsi, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L242:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L245
	movq	%rsi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L246
	movq	(%rsi), %rax
	movq	%rax, (%rdi)
	jmp	.L236
.L244:
	call	__asan_report_store8@PLT
.L243:
	call	__asan_report_store8@PLT
.L246:
	movq	%rsi, %rdi
	call	__asan_report_load8@PLT
.L245:
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE6048:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6056:
.LFB6056:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L248
	movq	%rsi, %rax
	cmpl	$1, %edx
	je	.L249
	cmpl	$2, %edx
	je	.L262
.L252:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L248:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L263
	leaq	_ZTINSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L249:
	.cfi_restore_state
	movq	%rdi, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L264
	movq	%rsi, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L262:
	.cfi_restore_state
	movq	%rdi, %rdx
	movq	%rdi, %r8
	shrq	$3, %rdx
	andl	$7, %r8d
	movzbl	2147450880(%rdx), %esi
	leaq	1(%rdi), %rdx
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	%r8b, %sil
	setle	%r8b
	testb	%sil, %sil
	movzbl	2147450880(%rcx), %ecx
	setne	%sil
	testb	%sil, %r8b
	jne	.L258
	andl	$7, %edx
	cmpb	%dl, %cl
	setle	%sil
	testb	%cl, %cl
	setne	%dl
	testb	%dl, %sil
	jne	.L258
	movq	%rax, %rdx
	movq	%rax, %r8
	shrq	$3, %rdx
	andl	$7, %r8d
	movzbl	2147450880(%rdx), %esi
	leaq	1(%rax), %rdx
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	%r8b, %sil
	setle	%r8b
	testb	%sil, %sil
	movzbl	2147450880(%rcx), %ecx
	setne	%sil
	testb	%sil, %r8b
	jne	.L259
	andl	$7, %edx
	cmpb	%dl, %cl
	setle	%sil
	testb	%cl, %cl
	setne	%dl
	testb	%dl, %sil
	jne	.L259
	movzwl	(%rax), %eax
	movw	%ax, (%rdi)
	jmp	.L252
.L264:
	call	__asan_report_store8@PLT
.L263:
	call	__asan_report_store8@PLT
.L259:
	movl	$2, %esi
	movq	%rax, %rdi
	call	__asan_report_load_n@PLT
.L258:
	movl	$2, %esi
	call	__asan_report_store_n@PLT
	.cfi_endproc
.LFE6056:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6064:
.LFB6064:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L266
	cmpl	$1, %edx
	je	.L267
	cmpl	$2, %edx
	je	.L276
.L270:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L266:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L277
	leaq	_ZTINSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L267:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L278
	movq	%rsi, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L276:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpw	$0, 2147450880(%rax)
	jne	.L279
	movq	%rsi, %rax
	shrq	$3, %rax
	cmpw	$0, 2147450880(%rax)
	jne	.L280
	movdqu	(%rsi), %xmm0
	movups	%xmm0, (%rdi)
	jmp	.L270
.L278:
	call	__asan_report_store8@PLT
.L277:
	call	__asan_report_store8@PLT
.L280:
	movq	%rsi, %rdi
	call	__asan_report_load16@PLT
.L279:
	call	__asan_report_store16@PLT
	.cfi_endproc
.LFE6064:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6072:
.LFB6072:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L282
	cmpl	$1, %edx
	je	.L283
	cmpl	$2, %edx
	je	.L292
.L286:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L282:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L293
	leaq	_ZTINSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L283:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L294
	movq	%rsi, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L292:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpw	$0, 2147450880(%rax)
	jne	.L295
	movq	%rsi, %rax
	shrq	$3, %rax
	cmpw	$0, 2147450880(%rax)
	jne	.L296
	movdqu	(%rsi), %xmm0
	movups	%xmm0, (%rdi)
	jmp	.L286
.L294:
	call	__asan_report_store8@PLT
.L293:
	call	__asan_report_store8@PLT
.L296:
	movq	%rsi, %rdi
	call	__asan_report_load16@PLT
.L295:
	call	__asan_report_store16@PLT
	.cfi_endproc
.LFE6072:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, @function
_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation:
.LASANPC6080:
.LFB6080:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	testl	%edx, %edx
	je	.L298
	cmpl	$1, %edx
	je	.L299
	cmpl	$2, %edx
	je	.L308
.L302:
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L298:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L309
	leaq	_ZTINSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEE(%rip), %rax
	movq	%rax, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L299:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L310
	movq	%rsi, (%rdi)
	xorl	%eax, %eax
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L308:
	.cfi_restore_state
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpw	$0, 2147450880(%rax)
	jne	.L311
	movq	%rsi, %rax
	shrq	$3, %rax
	cmpw	$0, 2147450880(%rax)
	jne	.L312
	movdqu	(%rsi), %xmm0
	movups	%xmm0, (%rdi)
	jmp	.L302
.L310:
	call	__asan_report_store8@PLT
.L309:
	call	__asan_report_store8@PLT
.L312:
	movq	%rsi, %rdi
	call	__asan_report_load16@PLT
.L311:
	call	__asan_report_store16@PLT
	.cfi_endproc
.LFE6080:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation, .-_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE10_M_managerERSt9_Any_dataRKS8_St18_Manager_operation
	.globl	__asan_stack_malloc_2
	.section	.rodata.str1.8,"aMS",@progbits,1
	.align 8
.LC1:
	.string	"7 32 8 8 __i:1807 64 8 11 __next:1787 96 8 9 <unknown> 128 8 9 <unknown> 160 8 9 <unknown> 192 8 12 __first:1802 224 8 11 __last:1803"
	.text
	.p2align 4
	.type	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0, @function
_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0:
.LASANPC7802:
.LFB7802:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	movq	%rsi, %r13
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	movq	%rdi, %r12
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$312, %rsp
	.cfi_def_cfa_offset 368
	movl	__asan_option_detect_stack_use_after_return(%rip), %eax
	leaq	48(%rsp), %r15
	movq	%r15, 40(%rsp)
	testl	%eax, %eax
	jne	.L391
.L313:
	leaq	.LC1(%rip), %rax
	leaq	192(%r15), %rdi
	movq	%r15, %r14
	movq	$1102416563, (%r15)
	movq	%rax, 8(%r15)
	leaq	.LASANPC7802(%rip), %rax
	shrq	$3, %r14
	leaq	256(%r15), %rbx
	movq	%rax, 16(%r15)
	movq	%rdi, %rax
	movl	$-235802127, 2147450880(%r14)
	shrq	$3, %rax
	movl	$-218959360, 2147450884(%r14)
	movl	$-218959360, 2147450888(%r14)
	movl	$-218959360, 2147450892(%r14)
	movl	$-218959360, 2147450896(%r14)
	movl	$-218959360, 2147450900(%r14)
	movl	$-218959360, 2147450904(%r14)
	movl	$-202116352, 2147450908(%r14)
	cmpb	$0, 2147450880(%rax)
	movq	%r12, -64(%rbx)
	movq	%r13, -32(%rbx)
	jne	.L392
	leaq	224(%r15), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L393
	cmpq	%r13, %r12
	je	.L316
	leaq	128(%r15), %rdx
	leaq	1(%r12), %rdi
	movq	%rdx, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L394
	movq	%rdi, -128(%rbx)
	movb	$-8, 2147450880(%rax)
	leaq	32(%r15), %rax
	movq	%rax, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L395
	movq	%rdi, -224(%rbx)
	cmpq	%rdi, %r13
	je	.L316
	movq	%r12, %r8
	movq	%r12, %rcx
	leaq	64(%r15), %r10
	shrq	$3, %r8
	andl	$7, %ecx
	shrq	$3, %r10
	jmp	.L322
	.p2align 4,,10
	.p2align 3
.L403:
	leaq	-224(%rbx), %r11
	leaq	-160(%rbx), %rax
	movq	%r11, %rsi
	shrq	$3, %rax
	shrq	$3, %rsi
	movb	$0, 2147450880(%rax)
	cmpb	$0, 2147450880(%rsi)
	jne	.L396
	movq	-224(%rbx), %rdx
	leaq	1(%rdx), %rdi
	movq	%rdi, -160(%rbx)
	movb	$-8, 2147450880(%rax)
	cmpb	$0, 2147450880(%rsi)
	jne	.L397
	subq	%r12, %rdx
	jne	.L398
.L329:
	leaq	-96(%rbx), %rax
	movq	%rdi, -96(%rbx)
	shrq	$3, %rax
	movb	$-8, 2147450880(%rax)
	movzbl	2147450880(%r8), %eax
	cmpb	%cl, %al
	jg	.L331
	testb	%al, %al
	jne	.L399
.L331:
	movb	%bpl, (%r12)
.L332:
	movq	%r11, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L400
	movq	-224(%rbx), %rax
	leaq	1(%rax), %rdi
	movq	%rdi, -224(%rbx)
	cmpq	%rdi, %r13
	je	.L316
.L322:
	movq	%rdi, %rax
	movq	%rdi, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L323
	testb	%al, %al
	jne	.L401
.L323:
	movzbl	2147450880(%r8), %eax
	movzbl	(%rdi), %ebp
	cmpb	%cl, %al
	jg	.L324
	testb	%al, %al
	jne	.L402
.L324:
	cmpb	(%r12), %bpl
	jl	.L403
	leaq	-1(%rdi), %rax
	movb	$0, 2147450880(%r10)
	movq	%rax, %rdx
	movq	%rax, %rsi
	movq	%rax, -192(%rbx)
	shrq	$3, %rdx
	andl	$7, %esi
	movzbl	2147450880(%rdx), %edx
	cmpb	%sil, %dl
	jg	.L334
	testb	%dl, %dl
	jne	.L404
	.p2align 4,,10
	.p2align 3
.L334:
	movzbl	-1(%rdi), %eax
	cmpb	%al, %bpl
	jge	.L335
	movq	%rdi, %rdx
	movq	%rdi, %rsi
	shrq	$3, %rdx
	andl	$7, %esi
	movzbl	2147450880(%rdx), %edx
	cmpb	%sil, %dl
	jg	.L336
	testb	%dl, %dl
	jne	.L405
.L336:
	movb	%al, (%rdi)
	movq	-192(%rbx), %rdi
	leaq	-1(%rdi), %rax
	movq	%rax, %rdx
	movq	%rax, %rsi
	movq	%rax, -192(%rbx)
	shrq	$3, %rdx
	andl	$7, %esi
	movzbl	2147450880(%rdx), %edx
	cmpb	%sil, %dl
	jg	.L334
	testb	%dl, %dl
	je	.L334
	movq	%rax, %rdi
	call	__asan_report_load1@PLT
	.p2align 4,,10
	.p2align 3
.L335:
	movq	%rdi, %rax
	movq	%rdi, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L339
	testb	%al, %al
	jne	.L406
.L339:
	movb	%bpl, (%rdi)
	leaq	-224(%rbx), %r11
	movb	$-8, 2147450880(%r10)
	jmp	.L332
	.p2align 4,,10
	.p2align 3
.L398:
	subq	%rdx, %rdi
	movq	%r12, %rsi
	movq	%r10, 32(%rsp)
	movq	%rcx, 24(%rsp)
	movq	%r8, 16(%rsp)
	movq	%r11, 8(%rsp)
	call	memmove@PLT
	movq	32(%rsp), %r10
	movq	24(%rsp), %rcx
	movq	16(%rsp), %r8
	movq	8(%rsp), %r11
	movq	%rax, %rdi
	jmp	.L329
	.p2align 4,,10
	.p2align 3
.L316:
	cmpq	%r15, 40(%rsp)
	jne	.L407
	pxor	%xmm0, %xmm0
	movups	%xmm0, 2147450880(%r14)
	movups	%xmm0, 2147450896(%r14)
.L315:
	addq	$312, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L405:
	.cfi_restore_state
	call	__asan_report_store1@PLT
.L397:
	movq	%r11, %rdi
	call	__asan_report_load8@PLT
.L406:
	call	__asan_report_store1@PLT
.L399:
	movq	%r12, %rdi
	call	__asan_report_store1@PLT
.L404:
	movq	%rax, %rdi
	call	__asan_report_load1@PLT
.L396:
	movq	%r11, %rdi
	call	__asan_report_load8@PLT
.L402:
	movq	%r12, %rdi
	call	__asan_report_load1@PLT
.L401:
	call	__asan_report_load1@PLT
.L400:
	movq	%r11, %rdi
	call	__asan_report_load8@PLT
.L394:
	movq	%rdx, %rdi
	call	__asan_report_store8@PLT
.L393:
	call	__asan_report_load8@PLT
.L395:
	movq	%rax, %rdi
	call	__asan_report_store8@PLT
.L407:
	movdqa	.LC2(%rip), %xmm0
	movq	$1172321806, (%r15)
	movups	%xmm0, 2147450880(%r14)
	movups	%xmm0, 2147450896(%r14)
	movq	248(%r15), %rax
	movb	$0, (%rax)
	jmp	.L315
.L392:
	call	__asan_report_load8@PLT
.L391:
	movl	$256, %edi
	call	__asan_stack_malloc_2@PLT
	testq	%rax, %rax
	cmovne	%rax, %r15
	jmp	.L313
	.cfi_endproc
.LFE7802:
	.size	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0, .-_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC5997:
.LFB5997:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	movq	%rsi, %rax
	movq	%rsi, %rdx
	pushq	%rbx
	.cfi_def_cfa_offset 24
	.cfi_offset 3, -24
	shrq	$3, %rax
	andl	$7, %edx
	subq	$8, %rsp
	.cfi_def_cfa_offset 32
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L409
	testb	%al, %al
	jne	.L423
.L409:
	movzbl	(%rsi), %ebx
	movzbl	_ZGVZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEclEcE5__nul(%rip), %eax
	testb	%al, %al
	je	.L424
.L411:
	cmpb	%bl, _ZZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEclEcE5__nul(%rip)
	setne	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L424:
	.cfi_restore_state
	leaq	_ZGVZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEclEcE5__nul(%rip), %rbp
	movq	%rbp, %rdi
	call	__cxa_guard_acquire@PLT
	testl	%eax, %eax
	je	.L411
	movq	%rbp, %rdi
	movb	$0, _ZZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEclEcE5__nul(%rip)
	call	__cxa_guard_release@PLT
	cmpb	%bl, _ZZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEclEcE5__nul(%rip)
	setne	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	ret
.L423:
	.cfi_restore_state
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
	.cfi_endproc
.LFE5997:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC5986:
.LFB5986:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	movq	%rsi, %rax
	movq	%rsi, %rdx
	pushq	%rbx
	.cfi_def_cfa_offset 24
	.cfi_offset 3, -24
	shrq	$3, %rax
	andl	$7, %edx
	subq	$8, %rsp
	.cfi_def_cfa_offset 32
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L426
	testb	%al, %al
	jne	.L440
.L426:
	movzbl	(%rsi), %ebx
	movzbl	_ZGVZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEclEcE5__nul(%rip), %eax
	testb	%al, %al
	je	.L441
.L428:
	cmpb	%bl, _ZZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEclEcE5__nul(%rip)
	setne	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L441:
	.cfi_restore_state
	leaq	_ZGVZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEclEcE5__nul(%rip), %rbp
	movq	%rbp, %rdi
	call	__cxa_guard_acquire@PLT
	testl	%eax, %eax
	je	.L428
	movq	%rbp, %rdi
	movb	$0, _ZZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEclEcE5__nul(%rip)
	call	__cxa_guard_release@PLT
	cmpb	%bl, _ZZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEclEcE5__nul(%rip)
	setne	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	ret
.L440:
	.cfi_restore_state
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
	.cfi_endproc
.LFE5986:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb0ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.text
	.align 2
	.p2align 4
	.type	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEaSEOS4_.isra.0, @function
_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEaSEOS4_.isra.0:
.LASANPC7805:
.LFB7805:
	.cfi_startproc
	movq	%rdi, %rax
	pushq	%r12
	.cfi_def_cfa_offset 16
	.cfi_offset 12, -16
	shrq	$3, %rax
	pushq	%rbp
	.cfi_def_cfa_offset 24
	.cfi_offset 6, -24
	movq	%rdi, %rbp
	pushq	%rbx
	.cfi_def_cfa_offset 32
	.cfi_offset 3, -32
	cmpb	$0, 2147450880(%rax)
	jne	.L499
	movq	%rsi, %rax
	movq	(%rdi), %rdi
	movq	%rsi, %rbx
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L500
	movq	(%rsi), %rsi
	leaq	16(%rbx), %rax
	cmpq	%rax, %rsi
	je	.L501
	leaq	16(%rbp), %rdx
	cmpq	%rdx, %rdi
	je	.L502
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L503
	leaq	8(%rbx), %r12
	movq	%rsi, 0(%rbp)
	movq	16(%rbp), %rcx
	movq	%r12, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L504
	leaq	8(%rbp), %rdx
	movq	8(%rbx), %rsi
	movq	%rdx, %r8
	shrq	$3, %r8
	cmpb	$0, 2147450880(%r8)
	jne	.L505
	movq	%rax, %rdx
	movq	%rsi, 8(%rbp)
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L506
	movq	16(%rbx), %rdx
	movq	%rdx, 16(%rbp)
	testq	%rdi, %rdi
	je	.L460
	movq	%rdi, (%rbx)
	movq	%rcx, 16(%rbx)
.L447:
	movq	%r12, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L507
	movq	%rdi, %rax
	movq	%rdi, %rdx
	movq	$0, 8(%rbx)
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L467
	testb	%al, %al
	jne	.L508
.L467:
	movb	$0, (%rdi)
	popq	%rbx
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	popq	%rbp
	.cfi_def_cfa_offset 16
	popq	%r12
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L502:
	.cfi_restore_state
	leaq	8(%rbx), %r12
	movq	%rsi, 0(%rbp)
	movq	%r12, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L509
	leaq	8(%rbp), %rdx
	movq	8(%rbx), %rcx
	movq	%rdx, %rsi
	shrq	$3, %rsi
	cmpb	$0, 2147450880(%rsi)
	jne	.L510
	movq	%rax, %rdx
	movq	%rcx, 8(%rbp)
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L511
	movq	%rdi, %rcx
	movq	16(%rbx), %rdx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L512
	movq	%rdx, 16(%rbp)
.L460:
	movq	%rax, (%rbx)
.L465:
	movq	%rax, %rdi
	jmp	.L447
	.p2align 4,,10
	.p2align 3
.L501:
	leaq	8(%rbx), %r12
	cmpq	%rbx, %rbp
	je	.L465
	movq	%r12, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L513
	movq	8(%rbx), %rdx
	testq	%rdx, %rdx
	je	.L449
	cmpq	$1, %rdx
	je	.L514
	call	memcpy@PLT
	movq	8(%rbx), %rdx
	movq	0(%rbp), %rdi
.L449:
	leaq	8(%rbp), %rax
	movq	%rax, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L515
	addq	%rdx, %rdi
	movq	%rdx, 8(%rbp)
	movq	%rdi, %rax
	movq	%rdi, %rcx
	shrq	$3, %rax
	andl	$7, %ecx
	movzbl	2147450880(%rax), %eax
	cmpb	%cl, %al
	jg	.L454
	testb	%al, %al
	jne	.L516
.L454:
	movb	$0, (%rdi)
	movq	(%rbx), %rdi
	jmp	.L447
.L516:
	call	__asan_report_store1@PLT
	.p2align 4,,10
	.p2align 3
.L514:
	movq	%rsi, %rax
	movq	%rsi, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L451
	testb	%al, %al
	jne	.L517
.L451:
	movq	%rdi, %rax
	movq	%rdi, %rcx
	movzbl	16(%rbx), %edx
	shrq	$3, %rax
	andl	$7, %ecx
	movzbl	2147450880(%rax), %eax
	cmpb	%cl, %al
	jg	.L452
	testb	%al, %al
	jne	.L518
.L452:
	movb	%dl, (%rdi)
	movq	8(%rbx), %rdx
	movq	0(%rbp), %rdi
	jmp	.L449
.L508:
	call	__asan_report_store1@PLT
.L500:
	movq	%rsi, %rdi
	call	__asan_report_load8@PLT
.L507:
	movq	%r12, %rdi
	call	__asan_report_store8@PLT
.L499:
	call	__asan_report_load8@PLT
.L504:
	movq	%r12, %rdi
	call	__asan_report_load8@PLT
.L506:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
.L503:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
.L505:
	movq	%rdx, %rdi
	call	__asan_report_store8@PLT
.L509:
	movq	%r12, %rdi
	call	__asan_report_load8@PLT
.L515:
	movq	%rax, %rdi
	call	__asan_report_store8@PLT
.L512:
	call	__asan_report_store8@PLT
.L513:
	movq	%r12, %rdi
	call	__asan_report_load8@PLT
.L510:
	movq	%rdx, %rdi
	call	__asan_report_store8@PLT
.L511:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
.L517:
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L518:
	call	__asan_report_store1@PLT
	.cfi_endproc
.LFE7805:
	.size	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEaSEOS4_.isra.0, .-_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEaSEOS4_.isra.0
	.section	.rodata.str1.8
	.align 8
.LC4:
	.string	"6 32 8 9 <unknown> 64 8 9 <unknown> 96 8 8 __i:1829 128 8 11 __next:1787 160 8 12 __first:1844 192 8 11 __last:1845"
	.text
	.p2align 4
	.type	_ZSt22__final_insertion_sortIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0, @function
_ZSt22__final_insertion_sortIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0:
.LASANPC7806:
.LFB7806:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	movq	%rsi, %r14
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	movq	%rdi, %rbx
	subq	$232, %rsp
	.cfi_def_cfa_offset 288
	movl	__asan_option_detect_stack_use_after_return(%rip), %eax
	movq	%rsp, %r13
	movq	%r13, %r12
	testl	%eax, %eax
	jne	.L574
.L519:
	leaq	.LC4(%rip), %rax
	leaq	160(%r13), %rdi
	movq	%r13, %r15
	movq	$1102416563, 0(%r13)
	movq	%rax, 8(%r13)
	leaq	.LASANPC7806(%rip), %rax
	shrq	$3, %r15
	leaq	224(%r13), %rbp
	movq	%rax, 16(%r13)
	movq	%rdi, %rax
	movl	$-235802127, 2147450880(%r15)
	shrq	$3, %rax
	movl	$-218959360, 2147450884(%r15)
	movl	$-218959360, 2147450888(%r15)
	movl	$-218959360, 2147450892(%r15)
	movl	$-218959360, 2147450896(%r15)
	movl	$-218959360, 2147450900(%r15)
	movl	$-202116352, 2147450904(%r15)
	cmpb	$0, 2147450880(%rax)
	movq	%rbx, -64(%rbp)
	movq	%r14, -32(%rbp)
	jne	.L575
	leaq	192(%r13), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L576
	movq	%r14, %rax
	subq	%rbx, %rax
	cmpq	$16, %rax
	jle	.L525
	leaq	32(%r13), %rdi
	addq	$16, %rbx
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L577
	movq	%rbx, -192(%rbp)
	movq	-64(%rbp), %rdi
	movq	%rbx, %rsi
	movb	$-8, 2147450880(%rax)
	call	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0
	leaq	64(%r13), %rax
	leaq	96(%r13), %r8
	movq	%rbx, -160(%rbp)
	shrq	$3, %rax
	shrq	$3, %r8
	movb	$-8, 2147450880(%rax)
	movb	$0, 2147450880(%r8)
	movq	%rbx, -128(%rbp)
	cmpq	%rbx, %r14
	je	.L522
	leaq	128(%r13), %rsi
	leaq	96(%r13), %r9
	shrq	$3, %rsi
	.p2align 4,,10
	.p2align 3
.L539:
	movq	%rbx, %rax
	movq	%rbx, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L530
	testb	%al, %al
	jne	.L578
.L530:
	leaq	-1(%rbx), %rdi
	movzbl	(%rbx), %ecx
	movb	$0, 2147450880(%rsi)
	movq	%rdi, %rax
	movq	%rdi, %rdx
	movq	%rdi, -96(%rbp)
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L532
	testb	%al, %al
	jne	.L579
	.p2align 4,,10
	.p2align 3
.L532:
	movzbl	-1(%rbx), %eax
	cmpb	%al, %cl
	jge	.L533
	movq	%rbx, %rdx
	movq	%rbx, %rdi
	shrq	$3, %rdx
	andl	$7, %edi
	movzbl	2147450880(%rdx), %edx
	cmpb	%dil, %dl
	jg	.L534
	testb	%dl, %dl
	jne	.L580
.L534:
	movb	%al, (%rbx)
	movq	-96(%rbp), %rbx
	leaq	-1(%rbx), %rdi
	movq	%rdi, %rax
	movq	%rdi, %rdx
	movq	%rdi, -96(%rbp)
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L532
	testb	%al, %al
	je	.L532
	call	__asan_report_load1@PLT
	.p2align 4,,10
	.p2align 3
.L525:
	movq	%r14, %rsi
	movq	%rbx, %rdi
	call	_ZSt16__insertion_sortIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0
.L522:
	cmpq	%r13, %r12
	jne	.L581
	pxor	%xmm0, %xmm0
	movups	%xmm0, 2147450880(%r15)
	movups	%xmm0, 2147450892(%r15)
.L521:
	addq	$232, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L533:
	.cfi_restore_state
	movq	%rbx, %rax
	movq	%rbx, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L537
	testb	%al, %al
	jne	.L582
.L537:
	movb	%cl, (%rbx)
	movb	$-8, 2147450880(%rsi)
	cmpb	$0, 2147450880(%r8)
	jne	.L583
	movq	-128(%rbp), %rax
	leaq	1(%rax), %rbx
	movq	%rbx, -128(%rbp)
	cmpq	%rbx, %r14
	jne	.L539
	jmp	.L522
.L580:
	movq	%rbx, %rdi
	call	__asan_report_store1@PLT
.L579:
	call	__asan_report_load1@PLT
.L583:
	movq	%r9, %rdi
	call	__asan_report_load8@PLT
.L578:
	movq	%rbx, %rdi
	call	__asan_report_load1@PLT
.L582:
	movq	%rbx, %rdi
	call	__asan_report_store1@PLT
.L581:
	movdqa	.LC2(%rip), %xmm0
	movq	$1172321806, 0(%r13)
	movups	%xmm0, 2147450880(%r15)
	movups	%xmm0, 2147450892(%r15)
	movq	248(%r13), %rax
	movb	$0, (%rax)
	jmp	.L521
.L577:
	call	__asan_report_store8@PLT
.L576:
	call	__asan_report_load8@PLT
.L575:
	call	__asan_report_load8@PLT
.L574:
	movl	$224, %edi
	call	__asan_stack_malloc_2@PLT
	testq	%rax, %rax
	cmovne	%rax, %r13
	jmp	.L519
	.cfi_endproc
.LFE7806:
	.size	_ZSt22__final_insertion_sortIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0, .-_ZSt22__final_insertion_sortIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops15_Iter_less_iterEEvT_S9_T0_.isra.0
	.section	.rodata.str1.8
	.align 8
.LC5:
	.string	"4 32 8 10 __dest:911 64 8 10 __next:889 96 8 11 __first:902 128 8 10 __last:902"
	.text
	.p2align 4
	.type	_ZSt8__uniqueIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops19_Iter_equal_to_iterEET_S9_S9_T0_.isra.0, @function
_ZSt8__uniqueIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops19_Iter_equal_to_iterEET_S9_S9_T0_.isra.0:
.LASANPC7808:
.LFB7808:
	.cfi_startproc
	pushq	%r13
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
	movq	%rdi, %r13
	pushq	%r12
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
	pushq	%rbp
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	pushq	%rbx
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	movq	%rsi, %rbx
	subq	$168, %rsp
	.cfi_def_cfa_offset 208
	movl	__asan_option_detect_stack_use_after_return(%rip), %eax
	movq	%rsp, %rbp
	movq	%rbp, %r12
	testl	%eax, %eax
	jne	.L641
.L584:
	leaq	.LC5(%rip), %rax
	leaq	96(%rbp), %rdi
	movq	%rbp, %r8
	movq	$1102416563, 0(%rbp)
	movq	%rax, 8(%rbp)
	leaq	.LASANPC7808(%rip), %rax
	shrq	$3, %r8
	leaq	160(%rbp), %rcx
	movq	%rax, 16(%rbp)
	movq	%rdi, %rax
	movl	$-235802127, 2147450880(%r8)
	shrq	$3, %rax
	movl	$-218959360, 2147450884(%r8)
	movl	$-218959360, 2147450888(%r8)
	movl	$-218959360, 2147450892(%r8)
	movl	$-202116352, 2147450896(%r8)
	cmpb	$0, 2147450880(%rax)
	movq	%r13, -64(%rcx)
	movq	%rbx, -32(%rcx)
	jne	.L642
	leaq	128(%rbp), %rax
	movq	%r13, %rdi
	movq	%rax, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L643
	cmpq	%rbx, %r13
	je	.L590
	leaq	64(%rbp), %rax
	movq	%rax, %r10
	shrq	$3, %r10
	cmpb	$0, 2147450880(%r10)
	jne	.L644
	movq	%r13, -96(%rcx)
	leaq	64(%rbp), %r11
	jmp	.L592
	.p2align 4,,10
	.p2align 3
.L597:
	movq	%rdx, %rax
	movq	%rdx, %rsi
	shrq	$3, %rax
	andl	$7, %esi
	movzbl	2147450880(%rax), %eax
	cmpb	%sil, %al
	jg	.L593
	testb	%al, %al
	jne	.L645
.L593:
	movq	%rdi, %rax
	movq	%rdi, %r9
	movzbl	-1(%rdi), %esi
	shrq	$3, %rax
	andl	$7, %r9d
	movzbl	2147450880(%rax), %eax
	cmpb	%r9b, %al
	jg	.L594
	testb	%al, %al
	jne	.L646
.L594:
	cmpb	(%rdi), %sil
	je	.L595
.L592:
	movq	%rdi, %rdx
	addq	$1, %rdi
	cmpb	$0, 2147450880(%r10)
	jne	.L647
	movq	%rdi, -96(%rcx)
	cmpq	%rdi, %rbx
	jne	.L597
.L590:
	movq	%rbx, %rax
	jmp	.L599
	.p2align 4,,10
	.p2align 3
.L595:
	shrq	$3, %r11
	movb	$-8, 2147450880(%r11)
	cmpq	%rdx, %rbx
	je	.L590
	leaq	-128(%rcx), %r10
	leaq	2(%rdx), %rdi
	movq	%r10, %r11
	shrq	$3, %r11
	movb	$0, 2147450880(%r11)
	movq	%rdx, -128(%rcx)
	cmpq	%rdi, %rbx
	je	.L601
	.p2align 4,,10
	.p2align 3
.L607:
	movq	%rdx, %rax
	movq	%rdx, %rsi
	shrq	$3, %rax
	andl	$7, %esi
	movzbl	2147450880(%rax), %eax
	cmpb	%sil, %al
	jg	.L602
	testb	%al, %al
	jne	.L648
.L602:
	movq	%rdi, %rax
	movq	%rdi, %r9
	movzbl	(%rdx), %esi
	shrq	$3, %rax
	andl	$7, %r9d
	movzbl	2147450880(%rax), %eax
	cmpb	%r9b, %al
	jg	.L603
	testb	%al, %al
	jne	.L649
.L603:
	movzbl	(%rdi), %eax
	cmpb	%al, %sil
	je	.L604
	cmpb	$0, 2147450880(%r11)
	leaq	1(%rdx), %rsi
	jne	.L650
	movq	%rsi, %r9
	movq	%rsi, %r13
	movq	%rsi, -128(%rcx)
	shrq	$3, %r9
	andl	$7, %r13d
	movzbl	2147450880(%r9), %r9d
	cmpb	%r13b, %r9b
	jg	.L606
	testb	%r9b, %r9b
	jne	.L651
.L606:
	movb	%al, 1(%rdx)
	movq	-128(%rcx), %rdx
.L604:
	addq	$1, %rdi
	cmpq	%rdi, %rbx
	jne	.L607
.L601:
	leaq	1(%rdx), %rax
	movq	%r10, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L652
	movq	%rax, -128(%rcx)
.L599:
	cmpq	%rbp, %r12
	jne	.L653
	movl	$0, 2147450896(%r8)
	pxor	%xmm0, %xmm0
	movups	%xmm0, 2147450880(%r8)
.L586:
	addq	$168, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
.L646:
	.cfi_restore_state
	call	__asan_report_load1@PLT
.L645:
	movq	%rdx, %rdi
	call	__asan_report_load1@PLT
.L647:
	movq	%r11, %rdi
	call	__asan_report_store8@PLT
.L649:
	call	__asan_report_load1@PLT
.L648:
	movq	%rdx, %rdi
	call	__asan_report_load1@PLT
.L651:
	movq	%rsi, %rdi
	call	__asan_report_store1@PLT
.L650:
	movq	%r10, %rdi
	call	__asan_report_store8@PLT
.L643:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
.L644:
	movq	%rax, %rdi
	call	__asan_report_store8@PLT
.L642:
	call	__asan_report_load8@PLT
.L641:
	movl	$160, %edi
	call	__asan_stack_malloc_2@PLT
	testq	%rax, %rax
	cmovne	%rax, %rbp
	jmp	.L584
.L653:
	movdqa	.LC2(%rip), %xmm0
	movq	$1172321806, 0(%rbp)
	movl	$-168430091, 2147450896(%r8)
	movups	%xmm0, 2147450880(%r8)
	movq	248(%rbp), %rdx
	movb	$0, (%rdx)
	jmp	.L586
.L652:
	movq	%r10, %rdi
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE7808:
	.size	_ZSt8__uniqueIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops19_Iter_equal_to_iterEET_S9_S9_T0_.isra.0, .-_ZSt8__uniqueIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEENS0_5__ops19_Iter_equal_to_iterEET_S9_S9_T0_.isra.0
	.section	.rodata.str1.8
	.align 8
.LC6:
	.string	"7 32 8 9 <unknown> 64 8 9 <unknown> 96 8 9 <unknown> 128 8 9 <unknown> 160 8 9 <unknown> 192 8 9 <unknown> 224 8 9 <unknown>"
	.text
	.align 2
	.p2align 4
	.type	_ZNSt6vectorINSt7__cxx119sub_matchIPKcEESaIS4_EEaSERKS6_.isra.0, @function
_ZNSt6vectorINSt7__cxx119sub_matchIPKcEESaIS4_EEaSERKS6_.isra.0:
.LASANPC7809:
.LFB7809:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	movq	%rsi, %r15
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	movq	%rdi, %rbp
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$296, %rsp
	.cfi_def_cfa_offset 352
	movl	__asan_option_detect_stack_use_after_return(%rip), %eax
	leaq	32(%rsp), %r12
	movq	%r12, %r14
	testl	%eax, %eax
	jne	.L754
.L654:
	leaq	.LC6(%rip), %rax
	movq	%r12, %rbx
	movq	$1102416563, (%r12)
	leaq	256(%r12), %r10
	movq	%rax, 8(%r12)
	shrq	$3, %rbx
	leaq	.LASANPC7809(%rip), %rax
	movq	%rax, 16(%r12)
	movl	$-235802127, 2147450880(%rbx)
	movl	$-218959360, 2147450884(%rbx)
	movl	$-218959360, 2147450888(%rbx)
	movl	$-218959360, 2147450892(%rbx)
	movl	$-218959360, 2147450896(%rbx)
	movl	$-218959360, 2147450900(%rbx)
	movl	$-218959360, 2147450904(%rbx)
	movl	$-202116352, 2147450908(%rbx)
	cmpq	%rbp, %r15
	je	.L657
	leaq	8(%r15), %rax
	movq	%rax, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L755
	movq	%r15, %rsi
	movq	8(%r15), %r9
	shrq	$3, %rsi
	cmpb	$0, 2147450880(%rsi)
	jne	.L756
	leaq	16(%rbp), %rdx
	movq	(%r15), %rdi
	movq	%r9, %r13
	movq	%rdx, %rcx
	shrq	$3, %rcx
	subq	%rdi, %r13
	cmpb	$0, 2147450880(%rcx)
	jne	.L757
	movq	%rbp, %r11
	movq	16(%rbp), %rcx
	shrq	$3, %r11
	cmpb	$0, 2147450880(%r11)
	jne	.L758
	movq	0(%rbp), %r8
	subq	%r8, %rcx
	cmpq	%r13, %rcx
	jb	.L759
	leaq	8(%rbp), %rdx
	movq	%rdx, 8(%rsp)
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L760
	movq	8(%rbp), %rcx
	movq	%rcx, %rsi
	subq	%r8, %rsi
	cmpq	%r13, %rsi
	jb	.L683
	leaq	32(%r12), %rdi
	movq	%rdi, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L761
	movq	%rcx, -224(%r10)
	movb	$-8, 2147450880(%rdx)
	leaq	64(%r12), %rdx
	shrq	$3, %rdx
	movb	$0, 2147450880(%rdx)
	cmpb	$0, 2147450880(%r11)
	jne	.L762
	leaq	-192(%r10), %rdi
	movq	0(%rbp), %r9
	movq	%rdi, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L763
	movq	%r9, -192(%r10)
	movq	%rax, %rcx
	movb	$-8, 2147450880(%rdx)
	leaq	-160(%r10), %rdx
	shrq	$3, %rcx
	shrq	$3, %rdx
	movb	$0, 2147450880(%rdx)
	cmpb	$0, 2147450880(%rcx)
	jne	.L764
	movq	8(%r15), %r11
	leaq	-128(%r10), %rax
	shrq	$3, %rax
	movq	%r11, -160(%r10)
	movb	$-8, 2147450880(%rdx)
	movq	%r15, %rdx
	shrq	$3, %rdx
	movb	$0, 2147450880(%rax)
	cmpb	$0, 2147450880(%rdx)
	jne	.L765
	movq	(%r15), %rdi
	subq	%rdi, %r11
	movq	%rdi, -128(%r10)
	movq	%r11, %rdx
	movb	$-8, 2147450880(%rax)
	movabsq	$-6148914691236517205, %rax
	sarq	$3, %rdx
	imulq	%rax, %rdx
	testq	%r11, %r11
	jle	.L691
	movq	%r9, %rax
	.p2align 4,,10
	.p2align 3
.L698:
	movq	%rdi, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L766
	movq	%rax, %rsi
	movq	(%rdi), %rcx
	shrq	$3, %rsi
	cmpb	$0, 2147450880(%rsi)
	jne	.L767
	movq	%rcx, (%rax)
	leaq	8(%rdi), %rcx
	movq	%rcx, %rsi
	shrq	$3, %rsi
	cmpb	$0, 2147450880(%rsi)
	jne	.L768
	leaq	8(%rax), %rcx
	movq	8(%rdi), %rsi
	movq	%rcx, %r15
	shrq	$3, %r15
	cmpb	$0, 2147450880(%r15)
	jne	.L769
	movq	%rsi, 8(%rax)
	leaq	16(%rdi), %rsi
	movq	%rsi, %rcx
	shrq	$3, %rcx
	movzbl	2147450880(%rcx), %ecx
	testb	%cl, %cl
	je	.L696
	jle	.L770
.L696:
	leaq	16(%rax), %rsi
	movzbl	16(%rdi), %r15d
	movq	%rsi, %rcx
	shrq	$3, %rcx
	movzbl	2147450880(%rcx), %ecx
	testb	%cl, %cl
	je	.L697
	jle	.L771
.L697:
	movb	%r15b, 16(%rax)
	addq	$24, %rdi
	addq	$24, %rax
	subq	$1, %rdx
	jne	.L698
	testq	%r11, %r11
	movl	$24, %eax
	cmovle	%rax, %r11
	addq	%r11, %r9
.L691:
	leaq	-96(%r10), %rax
	movq	%r9, -96(%r10)
	shrq	$3, %rax
	movb	$-8, 2147450880(%rax)
	movq	%rbp, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L772
	addq	%r13, %r8
.L681:
	movq	8(%rsp), %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L773
	movq	%r8, 8(%rbp)
.L657:
	cmpq	%r12, %r14
	jne	.L774
	pxor	%xmm0, %xmm0
	movups	%xmm0, 2147450880(%rbx)
	movups	%xmm0, 2147450896(%rbx)
.L656:
	addq	$296, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L759:
	.cfi_restore_state
	leaq	192(%r12), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L775
	movq	%r9, -64(%r10)
	movb	$-8, 2147450880(%rax)
	leaq	224(%r12), %rax
	shrq	$3, %rax
	movb	$0, 2147450880(%rax)
	cmpb	$0, 2147450880(%rsi)
	jne	.L776
	movq	(%r15), %rcx
	movq	%rcx, -32(%r10)
	movb	$-8, 2147450880(%rax)
	movabsq	$9223372036854775800, %rax
	cmpq	%r13, %rax
	jb	.L777
	movq	%r13, %rdi
	movq	%rdx, 24(%rsp)
	movq	%r9, 8(%rsp)
	movq	%rcx, 16(%rsp)
	call	_Znwm@PLT
	movq	16(%rsp), %rdi
	movq	8(%rsp), %r9
	movq	24(%rsp), %rdx
	movq	%rax, %r15
	cmpq	%r9, %rdi
	je	.L677
	.p2align 4,,10
	.p2align 3
.L676:
	movq	%rax, %rcx
	shrq	$3, %rcx
	movzbl	2147450880(%rcx), %esi
	leaq	23(%rax), %rcx
	movq	%rcx, %r8
	andl	$7, %ecx
	shrq	$3, %r8
	movzbl	2147450880(%r8), %r8d
	cmpb	%cl, %r8b
	setle	%r10b
	testb	%r8b, %r8b
	setne	%cl
	testb	%cl, %r10b
	jne	.L717
	testb	%sil, %sil
	setne	%r8b
	setle	%cl
	testb	%cl, %r8b
	jne	.L717
	movq	%rdi, %rcx
	shrq	$3, %rcx
	movzbl	2147450880(%rcx), %esi
	leaq	23(%rdi), %rcx
	movq	%rcx, %r8
	andl	$7, %ecx
	shrq	$3, %r8
	movzbl	2147450880(%r8), %r8d
	cmpb	%cl, %r8b
	setle	%r10b
	testb	%r8b, %r8b
	setne	%cl
	testb	%cl, %r10b
	jne	.L718
	testb	%sil, %sil
	setne	%r8b
	setle	%cl
	testb	%cl, %r8b
	jne	.L718
	movdqu	(%rdi), %xmm2
	addq	$24, %rdi
	addq	$24, %rax
	movups	%xmm2, -24(%rax)
	movq	-8(%rdi), %rcx
	movq	%rcx, -8(%rax)
	cmpq	%rdi, %r9
	jne	.L676
.L677:
	movq	%rbp, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L778
	movq	0(%rbp), %rdi
	testq	%rdi, %rdi
	je	.L671
	movq	%rdx, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L779
	movq	16(%rbp), %rsi
	movq	%rdx, 8(%rsp)
	subq	%rdi, %rsi
	call	_ZdlPvm@PLT
	movq	8(%rsp), %rdx
.L671:
	movq	%rbp, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L780
	movq	%rdx, %rax
	movq	%r15, 0(%rbp)
	leaq	(%r15,%r13), %r8
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L781
	leaq	8(%rbp), %rax
	movq	%r8, 16(%rbp)
	movq	%rax, 8(%rsp)
	jmp	.L681
	.p2align 4,,10
	.p2align 3
.L683:
	leaq	(%rdi,%rsi), %rdx
	testq	%rsi, %rsi
	jle	.L711
	movabsq	$-6148914691236517205, %rax
	sarq	$3, %rsi
	imulq	%rax, %rsi
	movq	%r8, %rax
	.p2align 4,,10
	.p2align 3
.L710:
	movq	%rdi, %r10
	shrq	$3, %r10
	cmpb	$0, 2147450880(%r10)
	jne	.L782
	movq	%rax, %r11
	movq	(%rdi), %r10
	shrq	$3, %r11
	cmpb	$0, 2147450880(%r11)
	jne	.L783
	movq	%r10, (%rax)
	leaq	8(%rdi), %r10
	movq	%r10, %r11
	shrq	$3, %r11
	cmpb	$0, 2147450880(%r11)
	jne	.L784
	leaq	8(%rax), %r10
	movq	8(%rdi), %r11
	movq	%r10, %r15
	shrq	$3, %r15
	cmpb	$0, 2147450880(%r15)
	jne	.L785
	movq	%r11, 8(%rax)
	leaq	16(%rdi), %r11
	movq	%r11, %r10
	shrq	$3, %r10
	movzbl	2147450880(%r10), %r10d
	testb	%r10b, %r10b
	je	.L708
	jle	.L786
.L708:
	leaq	16(%rax), %r11
	movzbl	16(%rdi), %r15d
	movq	%r11, %r10
	shrq	$3, %r10
	movzbl	2147450880(%r10), %r10d
	testb	%r10b, %r10b
	je	.L709
	jle	.L787
.L709:
	movb	%r15b, 16(%rax)
	addq	$24, %rdi
	addq	$24, %rax
	subq	$1, %rsi
	jne	.L710
.L711:
	addq	%r13, %r8
	cmpq	%rdx, %r9
	jne	.L702
	jmp	.L681
	.p2align 4,,10
	.p2align 3
.L788:
	testb	%dil, %dil
	setne	%sil
	setle	%al
	testb	%al, %sil
	jne	.L719
	movq	%rdx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %edi
	leaq	23(%rdx), %rax
	movq	%rax, %rsi
	andl	$7, %eax
	shrq	$3, %rsi
	movzbl	2147450880(%rsi), %esi
	cmpb	%al, %sil
	setle	%r10b
	testb	%sil, %sil
	setne	%al
	testb	%al, %r10b
	jne	.L720
	testb	%dil, %dil
	setne	%sil
	setle	%al
	testb	%al, %sil
	jne	.L720
	movdqu	(%rdx), %xmm1
	addq	$24, %rdx
	addq	$24, %rcx
	movups	%xmm1, -24(%rcx)
	movq	-8(%rdx), %rax
	movq	%rax, -8(%rcx)
	cmpq	%rdx, %r9
	je	.L681
.L702:
	movq	%rcx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %edi
	leaq	23(%rcx), %rax
	movq	%rax, %rsi
	andl	$7, %eax
	shrq	$3, %rsi
	movzbl	2147450880(%rsi), %esi
	cmpb	%al, %sil
	setle	%r10b
	testb	%sil, %sil
	setne	%al
	testb	%al, %r10b
	je	.L788
.L719:
	movl	$24, %esi
	movq	%rcx, %rdi
	call	__asan_report_store_n@PLT
	.p2align 4,,10
	.p2align 3
.L777:
	call	__asan_handle_no_return@PLT
	call	_ZSt28__throw_bad_array_new_lengthv@PLT
.L720:
	movl	$24, %esi
	movq	%rdx, %rdi
	call	__asan_report_load_n@PLT
.L771:
	movq	%rsi, %rdi
	call	__asan_report_store1@PLT
.L717:
	movl	$24, %esi
	movq	%rax, %rdi
	call	__asan_report_store_n@PLT
.L767:
	movq	%rax, %rdi
	call	__asan_report_store8@PLT
.L768:
	movq	%rcx, %rdi
	call	__asan_report_load8@PLT
.L769:
	movq	%rcx, %rdi
	call	__asan_report_store8@PLT
.L770:
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L782:
	call	__asan_report_load8@PLT
.L783:
	movq	%rax, %rdi
	call	__asan_report_store8@PLT
.L784:
	movq	%r10, %rdi
	call	__asan_report_load8@PLT
.L785:
	movq	%r10, %rdi
	call	__asan_report_store8@PLT
.L786:
	movq	%r11, %rdi
	call	__asan_report_load1@PLT
.L787:
	movq	%r11, %rdi
	call	__asan_report_store1@PLT
.L718:
	movl	$24, %esi
	call	__asan_report_load_n@PLT
.L766:
	call	__asan_report_load8@PLT
.L756:
	movq	%r15, %rdi
	call	__asan_report_load8@PLT
.L755:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
.L754:
	movl	$256, %edi
	call	__asan_stack_malloc_2@PLT
	testq	%rax, %rax
	cmovne	%rax, %r12
	jmp	.L654
.L774:
	movdqa	.LC2(%rip), %xmm0
	movq	$1172321806, (%r12)
	movups	%xmm0, 2147450880(%rbx)
	movups	%xmm0, 2147450896(%rbx)
	movq	248(%r12), %rax
	movb	$0, (%rax)
	jmp	.L656
.L773:
	movq	8(%rsp), %rdi
	call	__asan_report_store8@PLT
.L758:
	movq	%rbp, %rdi
	call	__asan_report_load8@PLT
.L757:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
.L772:
	movq	%rbp, %rdi
	call	__asan_report_load8@PLT
.L760:
	movq	8(%rsp), %rdi
	call	__asan_report_load8@PLT
.L761:
	call	__asan_report_store8@PLT
.L762:
	movq	%rbp, %rdi
	call	__asan_report_load8@PLT
.L763:
	call	__asan_report_store8@PLT
.L775:
	call	__asan_report_store8@PLT
.L776:
	movq	%r15, %rdi
	call	__asan_report_load8@PLT
.L780:
	movq	%rbp, %rdi
	call	__asan_report_store8@PLT
.L781:
	movq	%rdx, %rdi
	call	__asan_report_store8@PLT
.L764:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
.L765:
	movq	%r15, %rdi
	call	__asan_report_load8@PLT
.L778:
	movq	%rbp, %rdi
	call	__asan_report_load8@PLT
.L779:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE7809:
	.size	_ZNSt6vectorINSt7__cxx119sub_matchIPKcEESaIS4_EEaSERKS6_.isra.0, .-_ZNSt6vectorINSt7__cxx119sub_matchIPKcEESaIS4_EEaSERKS6_.isra.0
	.section	.text._ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE14_M_get_deleterERKSt9type_info,"axG",@progbits,_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE14_M_get_deleterERKSt9type_info,comdat
	.align 2
	.p2align 4
	.weak	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE14_M_get_deleterERKSt9type_info
	.type	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE14_M_get_deleterERKSt9type_info, @function
_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE14_M_get_deleterERKSt9type_info:
.LASANPC7772:
.LFB7772:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	leaq	_ZZNSt19_Sp_make_shared_tag5_S_tiEvE5__tag(%rip), %rax
	pushq	%rbx
	.cfi_def_cfa_offset 24
	.cfi_offset 3, -24
	movq	%rdi, %rbx
	subq	$8, %rsp
	.cfi_def_cfa_offset 32
	cmpq	%rax, %rsi
	je	.L790
	leaq	8(%rsi), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L803
	movq	8(%rsi), %rdi
	leaq	_ZTSSt19_Sp_make_shared_tag(%rip), %rsi
	cmpq	%rsi, %rdi
	je	.L790
	movq	%rdi, %rax
	movq	%rdi, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L792
	testb	%al, %al
	jne	.L804
.L792:
	xorl	%ebp, %ebp
	cmpb	$42, (%rdi)
	je	.L789
	call	strcmp@PLT
	testl	%eax, %eax
	jne	.L789
.L790:
	leaq	16(%rbx), %rbp
.L789:
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	movq	%rbp, %rax
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	ret
.L804:
	.cfi_restore_state
	call	__asan_report_load1@PLT
.L803:
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE7772:
	.size	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE14_M_get_deleterERKSt9type_info, .-_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE14_M_get_deleterERKSt9type_info
	.text
	.align 2
	.p2align 4
	.type	_ZNKSt7__cxx1112regex_traitsIcE7isctypeEcNS1_10_RegexMaskE.isra.0, @function
_ZNKSt7__cxx1112regex_traitsIcE7isctypeEcNS1_10_RegexMaskE.isra.0:
.LASANPC7813:
.LFB7813:
	.cfi_startproc
	pushq	%r13
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
	movl	%ecx, %r13d
	pushq	%r12
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
	movl	%esi, %r12d
	pushq	%rbp
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	movl	%edx, %ebp
	pushq	%rbx
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	subq	$8, %rsp
	.cfi_def_cfa_offset 48
	call	_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale@PLT
	leaq	48(%rax), %rdi
	movq	%rax, %rbx
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L837
	movq	48(%rbx), %rdx
	movzbl	%r12b, %eax
	leaq	(%rdx,%rax,2), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %edx
	movq	%rdi, %rax
	andl	$7, %eax
	addl	$1, %eax
	cmpb	%dl, %al
	jl	.L807
	testb	%dl, %dl
	jne	.L838
.L807:
	andw	(%rdi), %bp
	jne	.L815
	andl	$1, %r13d
	je	.L816
	leaq	56(%rbx), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	testb	%al, %al
	je	.L809
	jle	.L839
.L809:
	cmpb	$0, 56(%rbx)
	je	.L810
	leaq	152(%rbx), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	testb	%al, %al
	je	.L811
	jle	.L840
.L811:
	movzbl	152(%rbx), %eax
.L812:
	cmpb	%al, %r12b
	sete	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L815:
	.cfi_restore_state
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	movl	$1, %eax
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L816:
	.cfi_restore_state
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	xorl	%eax, %eax
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L810:
	.cfi_restore_state
	movq	%rbx, %rdi
	call	_ZNKSt5ctypeIcE13_M_widen_initEv@PLT
	movq	%rbx, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L841
	movq	(%rbx), %rax
	leaq	48(%rax), %rdi
	movq	%rdi, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L842
	movq	48(%rax), %rdx
	leaq	_ZNKSt5ctypeIcE8do_widenEc(%rip), %rcx
	movl	$95, %eax
	cmpq	%rcx, %rdx
	je	.L812
	movl	$95, %esi
	movq	%rbx, %rdi
	call	*%rdx
	jmp	.L812
.L838:
	call	__asan_report_load2@PLT
.L839:
	call	__asan_report_load1@PLT
.L837:
	call	__asan_report_load8@PLT
.L840:
	call	__asan_report_load1@PLT
.L842:
	call	__asan_report_load8@PLT
.L841:
	movq	%rbx, %rdi
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE7813:
	.size	_ZNKSt7__cxx1112regex_traitsIcE7isctypeEcNS1_10_RegexMaskE.isra.0, .-_ZNKSt7__cxx1112regex_traitsIcE7isctypeEcNS1_10_RegexMaskE.isra.0
	.section	.rodata.str1.8
	.align 8
.LC7:
	.string	"2 32 8 10 __dnew:221 64 8 11 __guard:241"
	.text
	.align 2
	.p2align 4
	.type	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag.isra.0, @function
_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag.isra.0:
.LASANPC7815:
.LFB7815:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	movq	%rsi, %r15
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	movq	%rdi, %rbp
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$136, %rsp
	.cfi_def_cfa_offset 192
	movl	__asan_option_detect_stack_use_after_return(%rip), %eax
	leaq	32(%rsp), %rbx
	movq	%rbx, %r12
	testl	%eax, %eax
	jne	.L891
.L843:
	leaq	32(%rbx), %rcx
	movq	%rbx, %r14
	leaq	96(%rbx), %r13
	subq	%r15, %rdx
	leaq	.LC7(%rip), %rax
	movq	%rcx, %r8
	shrq	$3, %r14
	movq	%rdx, %r9
	movq	%rax, 8(%rbx)
	shrq	$3, %r8
	leaq	.LASANPC7815(%rip), %rax
	movq	$1102416563, (%rbx)
	movq	%rax, 16(%rbx)
	movl	$-235802127, 2147450880(%r14)
	movl	$-218959360, 2147450884(%r14)
	movl	$-202116352, 2147450888(%r14)
	cmpb	$0, 2147450880(%r8)
	jne	.L892
	movq	%rdx, -64(%r13)
	cmpq	$15, %rdx
	ja	.L893
	leaq	64(%rbx), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L894
	movq	%rbp, %rax
	movq	%rbp, -32(%r13)
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L895
	movq	0(%rbp), %rdi
	cmpq	$1, %rdx
	jne	.L855
	movq	%r15, %rax
	movq	%r15, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L856
	testb	%al, %al
	jne	.L896
.L856:
	movq	%rdi, %rax
	movq	%rdi, %rcx
	movzbl	(%r15), %edx
	shrq	$3, %rax
	andl	$7, %ecx
	movzbl	2147450880(%rax), %eax
	cmpb	%cl, %al
	jg	.L857
	testb	%al, %al
	jne	.L897
.L857:
	movb	%dl, (%rdi)
	movq	0(%rbp), %rdi
	jmp	.L858
	.p2align 4,,10
	.p2align 3
.L855:
	testq	%rdx, %rdx
	jne	.L852
.L858:
	leaq	-32(%r13), %rax
	movq	%rax, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L898
	leaq	8(%rbp), %rdx
	movq	$0, -32(%r13)
	movq	-64(%r13), %rax
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L899
	addq	%rax, %rdi
	movq	%rax, 8(%rbp)
	movq	%rdi, %rax
	movq	%rdi, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L862
	testb	%al, %al
	jne	.L900
.L862:
	movb	$0, (%rdi)
	movq	-32(%r13), %rdi
	testq	%rdi, %rdi
	je	.L846
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L901
	movq	(%rdi), %rdx
	leaq	16(%rdi), %rax
	cmpq	%rax, %rdx
	je	.L846
	movq	%rax, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L902
	movq	16(%rdi), %rsi
	movq	%rdx, %rdi
	addq	$1, %rsi
	call	_ZdlPvm@PLT
.L846:
	cmpq	%rbx, %r12
	jne	.L903
	movq	$0, 2147450880(%r14)
	movl	$0, 2147450888(%r14)
.L845:
	addq	$136, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L893:
	.cfi_restore_state
	movq	%rdx, 16(%rsp)
	movq	%rcx, %rsi
	xorl	%edx, %edx
	movq	%rbp, %rdi
	movq	%r8, 24(%rsp)
	movq	%rcx, 8(%rsp)
	call	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_createERmm@PLT
	movq	8(%rsp), %rcx
	movq	16(%rsp), %r9
	movq	%rax, %rdi
	movq	%rbp, %rax
	movq	24(%rsp), %r8
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L904
	cmpb	$0, 2147450880(%r8)
	movq	%rdi, 0(%rbp)
	jne	.L905
	leaq	16(%rbp), %rax
	movq	-64(%r13), %rdx
	movq	%rax, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L906
	movq	%rdx, 16(%rbp)
.L852:
	movq	%r9, %rdx
	movq	%r15, %rsi
	call	memcpy@PLT
	movq	%rbp, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L907
	movq	0(%rbp), %rdi
	jmp	.L858
.L896:
	movq	%r15, %rdi
	call	__asan_report_load1@PLT
.L897:
	call	__asan_report_store1@PLT
.L892:
	movq	%rcx, %rdi
	call	__asan_report_store8@PLT
.L891:
	movl	$96, %edi
	movq	%rdx, 8(%rsp)
	call	__asan_stack_malloc_1@PLT
	movq	8(%rsp), %rdx
	testq	%rax, %rax
	cmovne	%rax, %rbx
	jmp	.L843
.L899:
	movq	%rdx, %rdi
	call	__asan_report_store8@PLT
.L900:
	call	__asan_report_store1@PLT
.L898:
	movq	%rax, %rdi
	call	__asan_report_store8@PLT
.L903:
	movabsq	$-723401728380766731, %rax
	movq	$1172321806, (%rbx)
	movq	%rax, 2147450880(%r14)
	movl	$-168430091, 2147450888(%r14)
	movq	120(%rbx), %rax
	movb	$0, (%rax)
	jmp	.L845
.L895:
	movq	%rbp, %rdi
	call	__asan_report_load8@PLT
.L894:
	call	__asan_report_store8@PLT
.L901:
	call	__asan_report_load8@PLT
.L902:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
.L906:
	movq	%rax, %rdi
	call	__asan_report_store8@PLT
.L907:
	movq	%rbp, %rdi
	call	__asan_report_load8@PLT
.L904:
	movq	%rbp, %rdi
	call	__asan_report_store8@PLT
.L905:
	movq	%rcx, %rdi
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE7815:
	.size	_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag.isra.0, .-_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructIPcEEvT_S7_St20forward_iterator_tag.isra.0
	.globl	__asan_stack_malloc_4
	.section	.rodata.str1.8
	.align 8
.LC8:
	.ascii	"19 48 1 9 __cmp:246 64 8 9 <unknown> 96 8 9 <unknown> 128 8 "
	.ascii	"9 <unknown> 160 8 9 <unknown"
	.string	"> 192 8 9 <unknown> 224 8 9 <unknown> 256 8 9 <unknown> 288 8 9 <unknown> 320 8 9 <unknown> 352 8 9 <unknown> 384 8 9 <unknown> 416 8 9 <unknown> 448 8 9 <unknown> 480 8 9 <unknown> 512 8 9 <unknown> 544 8 9 <unknown> 576 8 9 <unknown> 608 8 11 __first:224"
	.text
	.p2align 4
	.type	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEElcNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.constprop.0, @function
_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEElcNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.constprop.0:
.LASANPC7817:
.LFB7817:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	movq	%rsi, %r12
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	movq	%rdi, %rbx
	subq	$728, %rsp
	.cfi_def_cfa_offset 784
	movl	__asan_option_detect_stack_use_after_return(%rip), %eax
	leaq	80(%rsp), %rbp
	movl	%edx, 24(%rsp)
	movb	%dl, 31(%rsp)
	movq	%rbp, 16(%rsp)
	testl	%eax, %eax
	jne	.L1019
.L908:
	leaq	.LC8(%rip), %rax
	leaq	608(%rbp), %rdi
	movq	%rbp, %r9
	movq	$1102416563, 0(%rbp)
	movq	%rax, 8(%rbp)
	leaq	.LASANPC7817(%rip), %rax
	shrq	$3, %r9
	leaq	640(%rbp), %rdx
	movq	%rax, 16(%rbp)
	movq	%rdi, %rax
	movl	$-235802127, 2147450880(%r9)
	shrq	$3, %rax
	movl	$-234753551, 2147450884(%r9)
	movl	$-218959360, 2147450888(%r9)
	movl	$-218959360, 2147450892(%r9)
	movl	$-218959360, 2147450896(%r9)
	movl	$-218959360, 2147450900(%r9)
	movl	$-218959360, 2147450904(%r9)
	movl	$-218959360, 2147450908(%r9)
	movl	$-218959360, 2147450912(%r9)
	movl	$-218959360, 2147450916(%r9)
	movl	$-218959360, 2147450920(%r9)
	movl	$-218959360, 2147450924(%r9)
	movl	$-218959360, 2147450928(%r9)
	movl	$-218959360, 2147450932(%r9)
	movl	$-218959360, 2147450936(%r9)
	movl	$-218959360, 2147450940(%r9)
	movl	$-218959360, 2147450944(%r9)
	movl	$-218959360, 2147450948(%r9)
	movl	$-218959360, 2147450952(%r9)
	movl	$-202116352, 2147450956(%r9)
	cmpb	$0, 2147450880(%rax)
	movq	%rbx, -32(%rdx)
	jne	.L1020
	leaq	-1(%r12), %rax
	movq	%r12, %r8
	movq	%rax, %r14
	andl	$1, %r8d
	shrq	$63, %r14
	addq	%rax, %r14
	sarq	%r14
	cmpq	$2, %r12
	jle	.L913
	leaq	224(%rbp), %rax
	leaq	192(%rbp), %rcx
	xorl	%edi, %edi
	movq	%r8, 32(%rsp)
	shrq	$3, %rax
	shrq	$3, %rcx
	leaq	352(%rbp), %r13
	leaq	160(%rbp), %r15
	movq	%rax, 8(%rsp)
	leaq	128(%rbp), %rax
	movq	%r13, %r11
	shrq	$3, %r15
	shrq	$3, %rax
	movq	%rcx, (%rsp)
	shrq	$3, %r11
	movq	%rax, %rcx
	leaq	320(%rbp), %rax
	movq	%r13, 72(%rsp)
	movq	%rax, %r10
	movq	%rax, 64(%rsp)
	movq	%rcx, %r13
	movq	%rbp, 40(%rsp)
	shrq	$3, %r10
	movq	%r9, 48(%rsp)
	movq	%r12, 56(%rsp)
	jmp	.L925
	.p2align 4,,10
	.p2align 3
.L951:
	movq	%rax, %rdi
.L925:
	leaq	2(%rdi,%rdi), %r8
	movq	(%rsp), %rsi
	movq	8(%rsp), %r9
	leaq	-1(%r8), %rax
	leaq	(%rbx,%rax), %rcx
	movq	%rcx, -448(%rdx)
	movb	$-8, 2147450880(%rsi)
	leaq	(%rbx,%r8), %rsi
	movq	%rsi, -416(%rdx)
	movq	%rsi, %rbp
	movb	$-8, 2147450880(%r9)
	movq	%rsi, %r9
	andl	$7, %ebp
	shrq	$3, %r9
	movzbl	2147450880(%r9), %r9d
	cmpb	%bpl, %r9b
	jg	.L916
	testb	%r9b, %r9b
	jne	.L1021
.L916:
	movq	%rcx, %r9
	movq	%rcx, %r12
	movzbl	(%rsi), %ebp
	shrq	$3, %r9
	andl	$7, %r12d
	movzbl	2147450880(%r9), %r9d
	cmpb	%r12b, %r9b
	jg	.L917
	testb	%r9b, %r9b
	jne	.L1022
.L917:
	cmpb	(%rcx), %bpl
	jl	.L918
	movq	%rsi, %rcx
	movq	%r8, %rax
.L918:
	movb	$0, 2147450880(%r11)
	movq	%rcx, -512(%rdx)
	movb	$-8, 2147450880(%r13)
	cmpb	$0, 2147450880(%r11)
	jne	.L1023
	movq	%rcx, %rsi
	movq	%rcx, %r8
	movq	%rcx, -288(%rdx)
	shrq	$3, %rsi
	andl	$7, %r8d
	movzbl	2147450880(%rsi), %esi
	cmpb	%r8b, %sil
	jg	.L921
	testb	%sil, %sil
	jne	.L1024
.L921:
	addq	%rbx, %rdi
	movzbl	(%rcx), %r8d
	movb	$0, 2147450880(%r10)
	movq	%rdi, -480(%rdx)
	movb	$-8, 2147450880(%r15)
	cmpb	$0, 2147450880(%r10)
	jne	.L1025
	movq	%rdi, %rsi
	movq	%rdi, %r9
	movq	%rdi, -320(%rdx)
	shrq	$3, %rsi
	andl	$7, %r9d
	movzbl	2147450880(%rsi), %esi
	cmpb	%r9b, %sil
	jg	.L924
	testb	%sil, %sil
	jne	.L1026
.L924:
	movb	%r8b, (%rdi)
	movb	$-8, 2147450880(%r10)
	movb	$-8, 2147450880(%r11)
	cmpq	%r14, %rax
	jl	.L951
	movq	32(%rsp), %r8
	movq	40(%rsp), %rbp
	movq	48(%rsp), %r9
	movq	56(%rsp), %r12
	testq	%r8, %r8
	je	.L1027
.L930:
	leaq	-592(%rdx), %rcx
	shrq	$3, %rcx
	movb	$1, 2147450880(%rcx)
	leaq	-1(%rax), %rcx
	sarq	%rcx
.L937:
	leaq	-224(%rdx), %r15
	leaq	-256(%rdx), %r11
	movq	%rbp, (%rsp)
	movq	%r15, %rsi
	leaq	-96(%rdx), %r12
	movq	%r11, %r8
	movq	%r15, 32(%rsp)
	leaq	-128(%rdx), %r14
	leaq	-160(%rdx), %r13
	shrq	$3, %r12
	shrq	$3, %r8
	movq	%r11, 8(%rsp)
	movzbl	31(%rsp), %r15d
	shrq	$3, %r14
	shrq	$3, %rsi
	shrq	$3, %r13
	jmp	.L947
	.p2align 4,,10
	.p2align 3
.L1034:
	movb	$0, 2147450880(%r8)
	movq	%rdi, -128(%rdx)
	movb	$-8, 2147450880(%r14)
	cmpb	$0, 2147450880(%r8)
	jne	.L1028
	movq	%rdi, %r10
	movq	%rdi, %r11
	movq	%rdi, -256(%rdx)
	shrq	$3, %r10
	andl	$7, %r11d
	movzbl	2147450880(%r10), %r10d
	cmpb	%r11b, %r10b
	jg	.L943
	testb	%r10b, %r10b
	jne	.L1029
.L943:
	movzbl	(%rdi), %r11d
	movb	$0, 2147450880(%rsi)
	movq	%rax, -160(%rdx)
	movb	$-8, 2147450880(%r13)
	cmpb	$0, 2147450880(%rsi)
	jne	.L1030
	movq	%rax, %r10
	movq	%rax, %rbp
	movq	%rax, -224(%rdx)
	shrq	$3, %r10
	andl	$7, %ebp
	movzbl	2147450880(%r10), %r10d
	cmpb	%bpl, %r10b
	jg	.L946
	testb	%r10b, %r10b
	jne	.L1031
.L946:
	leaq	-1(%rcx), %r10
	movb	%r11b, (%rax)
	movq	%r10, %rax
	movb	$-8, 2147450880(%rsi)
	shrq	$63, %rax
	movb	$-8, 2147450880(%r8)
	addq	%rax, %r10
	movq	%rcx, %rax
	sarq	%r10
	testq	%rcx, %rcx
	jle	.L1032
	movq	%r10, %rcx
.L947:
	leaq	(%rbx,%rcx), %rdi
	movq	%rdi, %r10
	movq	%rdi, -96(%rdx)
	movq	%rdi, %r11
	shrq	$3, %r10
	andl	$7, %r11d
	movb	$-8, 2147450880(%r12)
	movzbl	2147450880(%r10), %r10d
	cmpb	%r11b, %r10b
	jg	.L939
	testb	%r10b, %r10b
	jne	.L1033
.L939:
	addq	%rbx, %rax
	cmpb	(%rdi), %r15b
	jg	.L1034
	movq	(%rsp), %rbp
.L940:
	leaq	-192(%rdx), %rdi
	leaq	-64(%rdx), %rcx
	movq	%rdi, %rsi
	shrq	$3, %rcx
	shrq	$3, %rsi
	movb	$0, 2147450880(%rsi)
	movq	%rax, -64(%rdx)
	movb	$-8, 2147450880(%rcx)
	cmpb	$0, 2147450880(%rsi)
	jne	.L1035
	movq	%rax, -192(%rdx)
	movq	%rax, %rdx
	movq	%rax, %rcx
	shrq	$3, %rdx
	andl	$7, %ecx
	movzbl	2147450880(%rdx), %edx
	cmpb	%cl, %dl
	jg	.L950
	testb	%dl, %dl
	jne	.L1036
.L950:
	movzbl	24(%rsp), %ebx
	movb	%bl, (%rax)
	cmpq	%rbp, 16(%rsp)
	jne	.L1037
	pxor	%xmm0, %xmm0
	movups	%xmm0, 2147450880(%r9)
	movups	%xmm0, 2147450896(%r9)
	movups	%xmm0, 2147450912(%r9)
	movups	%xmm0, 2147450928(%r9)
	movups	%xmm0, 2147450944(%r9)
.L910:
	addq	$728, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L1027:
	.cfi_restore_state
	subq	$2, %r12
	sarq	%r12
	cmpq	%r12, %rax
	jne	.L930
.L928:
	leaq	2(%rax,%rax), %r8
	leaq	-352(%rdx), %rsi
	movq	%rsi, %r11
	leaq	-1(%r8), %rax
	leaq	-576(%rdx), %r10
	shrq	$3, %r11
	shrq	$3, %r10
	leaq	(%rbx,%rax), %rdi
	movb	$0, 2147450880(%r11)
	movq	%rdi, -576(%rdx)
	movb	$-8, 2147450880(%r10)
	cmpb	$0, 2147450880(%r11)
	jne	.L1038
	movq	%rdi, %r10
	movq	%rdi, %r11
	movq	%rdi, -352(%rdx)
	shrq	$3, %r10
	andl	$7, %r11d
	movzbl	2147450880(%r10), %r10d
	cmpb	%r11b, %r10b
	jg	.L933
	testb	%r10b, %r10b
	jne	.L1039
.L933:
	movzbl	(%rdi), %r12d
	leaq	-384(%rdx), %rdi
	leaq	-544(%rdx), %r10
	movq	%rdi, %r11
	shrq	$3, %r10
	shrq	$3, %r11
	movb	$0, 2147450880(%r11)
	movq	%rcx, -544(%rdx)
	movb	$-8, 2147450880(%r10)
	cmpb	$0, 2147450880(%r11)
	jne	.L1040
	movq	%rcx, %r10
	movq	%rcx, %r11
	movq	%rcx, -384(%rdx)
	shrq	$3, %r10
	andl	$7, %r11d
	movzbl	2147450880(%r10), %r10d
	cmpb	%r11b, %r10b
	jg	.L936
	testb	%r10b, %r10b
	jne	.L1041
.L936:
	movb	%r12b, (%rcx)
	leaq	-592(%rdx), %rcx
	shrq	$3, %rdi
	shrq	$3, %rsi
	shrq	$3, %rcx
	movb	$-8, 2147450880(%rdi)
	movb	$-8, 2147450880(%rsi)
	movb	$1, 2147450880(%rcx)
	leaq	-2(%r8), %rcx
	sarq	%rcx
	jmp	.L937
	.p2align 4,,10
	.p2align 3
.L1032:
	movq	(%rsp), %rbp
	movq	%rdi, %rax
	jmp	.L940
	.p2align 4,,10
	.p2align 3
.L913:
	testq	%r8, %r8
	je	.L1042
.L927:
	movq	%rbx, %rax
	jmp	.L940
.L1042:
	cmpq	$2, %rax
	ja	.L927
	xorl	%eax, %eax
	movq	%rbx, %rcx
	jmp	.L928
.L1033:
	call	__asan_report_load1@PLT
.L1023:
	movq	72(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1025:
	movq	64(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1024:
	movq	%rcx, %rdi
	call	__asan_report_load1@PLT
.L1028:
	movq	8(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1022:
	movq	%rcx, %rdi
	call	__asan_report_load1@PLT
.L1021:
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L1026:
	call	__asan_report_store1@PLT
.L1031:
	movq	%rax, %rdi
	call	__asan_report_store1@PLT
.L1030:
	movq	32(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1029:
	call	__asan_report_load1@PLT
.L1037:
	movdqa	.LC2(%rip), %xmm0
	movq	$1172321806, 0(%rbp)
	movups	%xmm0, 2147450880(%r9)
	movups	%xmm0, 2147450896(%r9)
	movups	%xmm0, 2147450912(%r9)
	movups	%xmm0, 2147450928(%r9)
	movups	%xmm0, 2147450944(%r9)
	movq	1016(%rbp), %rax
	movb	$0, (%rax)
	jmp	.L910
.L1020:
	call	__asan_report_load8@PLT
.L1019:
	movl	$640, %edi
	call	__asan_stack_malloc_4@PLT
	testq	%rax, %rax
	cmovne	%rax, %rbp
	jmp	.L908
.L1035:
	call	__asan_report_store8@PLT
.L1036:
	movq	%rax, %rdi
	call	__asan_report_store1@PLT
.L1041:
	movq	%rcx, %rdi
	call	__asan_report_store1@PLT
.L1040:
	call	__asan_report_store8@PLT
.L1039:
	call	__asan_report_load1@PLT
.L1038:
	movq	%rsi, %rdi
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE7817:
	.size	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEElcNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.constprop.0, .-_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEElcNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.constprop.0
	.section	.rodata.str1.8
	.align 8
.LC9:
	.ascii	"29 48 1 5 __cmp 64 8 10 __cut:1920 96 8 3 __i 128 8 9 <unkno"
	.ascii	"wn> 160 8 9 <unknown> 192 8 9 <unknown> 224 8 9 <unknown> 25"
	.ascii	"6 8 9 <unknown> 288 8 9 <unknown> 320 8 9 <unknown> 352 8 9 "
	.ascii	"<unknown> 384 8 9 <unknown> 416 8 9 <unknown> 448 8 9 <unkno"
	.ascii	"wn> 480 8 9 <unknown> 512 "
	.string	"8 9 <unknown> 544 8 9 <unknown> 576 8 9 <unknown> 608 8 9 <unknown> 640 8 9 <unknown> 672 8 9 <unknown> 704 8 9 <unknown> 736 8 10 __mid:1886 768 8 9 <unknown> 800 8 9 <unknown> 832 8 9 <unknown> 864 8 9 <unknown> 896 8 12 __first:1908 928 8 11 __last:1909"
	.text
	.p2align 4
	.type	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0, @function
_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0:
.LASANPC7819:
.LFB7819:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	movq	%rdi, %r14
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	movq	%rsi, %rbx
	subq	$1128, %rsp
	.cfi_def_cfa_offset 1184
	leaq	160(%rsp), %rax
	movq	%rax, 16(%rsp)
	movq	%rax, 104(%rsp)
	movl	__asan_option_detect_stack_use_after_return(%rip), %eax
	testl	%eax, %eax
	jne	.L1328
.L1043:
	movq	16(%rsp), %rax
	leaq	.LC9(%rip), %rsi
	movq	%rsi, 8(%rax)
	leaq	896(%rax), %rdi
	movq	%rax, %r13
	leaq	.LASANPC7819(%rip), %rsi
	movq	%rsi, 16(%rax)
	leaq	960(%rax), %r15
	shrq	$3, %r13
	movq	$1102416563, (%rax)
	movq	%rdi, %rax
	movl	$-235802127, 2147450880(%r13)
	shrq	$3, %rax
	movl	$-234753551, 2147450884(%r13)
	movl	$-218959360, 2147450888(%r13)
	movl	$-218959360, 2147450892(%r13)
	movl	$-218959360, 2147450896(%r13)
	movl	$-218959360, 2147450900(%r13)
	movl	$-218959360, 2147450904(%r13)
	movl	$-218959360, 2147450908(%r13)
	movl	$-218959360, 2147450912(%r13)
	movl	$-218959360, 2147450916(%r13)
	movl	$-218959360, 2147450920(%r13)
	movl	$-218959360, 2147450924(%r13)
	movl	$-218959360, 2147450928(%r13)
	movl	$-218959360, 2147450932(%r13)
	movl	$-218959360, 2147450936(%r13)
	movl	$-218959360, 2147450940(%r13)
	movl	$-218959360, 2147450944(%r13)
	movl	$-218959360, 2147450948(%r13)
	movl	$-218959360, 2147450952(%r13)
	movl	$-218959360, 2147450956(%r13)
	movl	$-218959360, 2147450960(%r13)
	movl	$-218959360, 2147450964(%r13)
	movl	$-218959360, 2147450968(%r13)
	movl	$-218959360, 2147450972(%r13)
	movl	$-218959360, 2147450976(%r13)
	movl	$-218959360, 2147450980(%r13)
	movl	$-218959360, 2147450984(%r13)
	movl	$-218959360, 2147450988(%r13)
	movl	$-218959360, 2147450992(%r13)
	movl	$-202116352, 2147450996(%r13)
	cmpb	$0, 2147450880(%rax)
	movq	%r14, -64(%r15)
	movq	%rbx, -32(%r15)
	jne	.L1329
	movq	16(%rsp), %rax
	leaq	928(%rax), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1330
	movq	%rbx, %rax
	movq	%rbx, %r10
	subq	%r14, %rax
	cmpq	$16, %rax
	jle	.L1046
	testq	%rdx, %rdx
	je	.L1051
	movq	16(%rsp), %rsi
	movq	%r13, 40(%rsp)
	leaq	1(%r14), %rbx
	movq	%rdx, %r13
	leaq	64(%rsi), %rcx
	leaq	736(%rsi), %r11
	leaq	864(%rsi), %rdi
	addq	$832, %rsi
	movq	%rcx, %rbp
	movq	%r11, %r12
	shrq	$3, %rsi
	movq	%rdi, (%rsp)
	shrq	$3, %rbp
	movq	%rsi, 8(%rsp)
	shrq	$3, %r12
	movq	%r11, 48(%rsp)
	movq	%rcx, 32(%rsp)
.L1053:
	movq	(%rsp), %rdx
	sarq	%rax
	movb	$0, 2147450880(%rbp)
	movb	$0, 2147450880(%r12)
	addq	%r14, %rax
	shrq	$3, %rdx
	movq	%rax, -96(%r15)
	movb	$-8, 2147450880(%rdx)
	cmpb	$0, 2147450880(%r12)
	jne	.L1331
	movq	8(%rsp), %rsi
	leaq	-160(%r15), %rdx
	movq	%rax, -224(%r15)
	leaq	-1(%r10), %rax
	shrq	$3, %rdx
	movq	%rax, -128(%r15)
	movb	$-8, 2147450880(%rsi)
	movq	%rbx, -160(%r15)
	movb	$-8, 2147450880(%rdx)
	cmpb	$0, 2147450880(%r12)
	jne	.L1332
	movq	%rbx, %rdx
	movq	%rbx, %rcx
	movq	-224(%r15), %rdi
	shrq	$3, %rdx
	andl	$7, %ecx
	movzbl	2147450880(%rdx), %edx
	cmpb	%cl, %dl
	jg	.L1106
	testb	%dl, %dl
	jne	.L1333
.L1106:
	movq	%rdi, %rdx
	movq	%rdi, %rsi
	movzbl	1(%r14), %ecx
	shrq	$3, %rdx
	andl	$7, %esi
	movzbl	2147450880(%rdx), %edx
	cmpb	%sil, %dl
	jg	.L1107
	testb	%dl, %dl
	jne	.L1334
.L1107:
	movq	%rax, %rsi
	movzbl	(%rdi), %edx
	movq	%rax, %r8
	shrq	$3, %rsi
	andl	$7, %r8d
	movzbl	2147450880(%rsi), %esi
	cmpb	%dl, %cl
	jge	.L1108
	cmpb	%r8b, %sil
	jg	.L1109
	testb	%sil, %sil
	jne	.L1335
.L1109:
	movq	%r14, %rsi
	movq	%r14, %r8
	movzbl	-1(%r10), %eax
	shrq	$3, %rsi
	andl	$7, %r8d
	movzbl	2147450880(%rsi), %esi
	cmpb	%r8b, %sil
	jg	.L1110
	testb	%sil, %sil
	jne	.L1336
.L1110:
	movzbl	(%r14), %esi
	cmpb	%al, %dl
	jl	.L1117
	cmpb	%al, %cl
	jl	.L1326
.L1327:
	movb	%cl, (%r14)
	movb	%sil, 1(%r14)
.L1112:
	leaq	-192(%r15), %rax
	movq	%r14, %r11
	movq	%r14, %r9
	movq	%r10, %rsi
	shrq	$3, %rax
	movq	%r10, 24(%rsp)
	movq	%rbx, %r8
	shrq	$3, %r11
	movq	%rbx, -192(%r15)
	andl	$7, %r9d
	movb	$-8, 2147450880(%rax)
	.p2align 4,,10
	.p2align 3
.L1137:
	movq	%r8, %rax
	movq	%r8, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L1119
	testb	%al, %al
	jne	.L1337
.L1119:
	movzbl	2147450880(%r11), %eax
	movzbl	(%r8), %ecx
	cmpb	%r9b, %al
	jg	.L1120
	testb	%al, %al
	jne	.L1338
.L1120:
	movzbl	(%r14), %edx
	cmpb	%cl, %dl
	jle	.L1121
	leaq	1(%r8), %rdi
	.p2align 4,,10
	.p2align 3
.L1123:
	movq	%rdi, %rax
	movq	%rdi, %rcx
	movq	%rdi, %r8
	shrq	$3, %rax
	andl	$7, %ecx
	movzbl	2147450880(%rax), %eax
	cmpb	%cl, %al
	jg	.L1122
	testb	%al, %al
	jne	.L1339
.L1122:
	movzbl	(%rdi), %ecx
	addq	$1, %rdi
	cmpb	%dl, %cl
	jl	.L1123
.L1121:
	leaq	-1(%rsi), %rdi
	movq	%rdi, %rax
	movq	%rdi, %r10
	shrq	$3, %rax
	andl	$7, %r10d
	movzbl	2147450880(%rax), %eax
	cmpb	%r10b, %al
	jg	.L1124
	testb	%al, %al
	jne	.L1340
.L1124:
	movzbl	-1(%rsi), %eax
	cmpb	%al, %dl
	jge	.L1125
	leaq	-2(%rsi), %rdi
	.p2align 4,,10
	.p2align 3
.L1127:
	movq	%rdi, %rax
	movq	%rdi, %r10
	movq	%rdi, %rsi
	shrq	$3, %rax
	andl	$7, %r10d
	movzbl	2147450880(%rax), %eax
	cmpb	%r10b, %al
	jg	.L1126
	testb	%al, %al
	jne	.L1341
.L1126:
	movzbl	(%rdi), %eax
	subq	$1, %rdi
	cmpb	%dl, %al
	jg	.L1127
	cmpq	%rsi, %r8
	jnb	.L1342
.L1129:
	movq	%r8, %rdx
	movq	%r8, %rdi
	shrq	$3, %rdx
	andl	$7, %edi
	movzbl	2147450880(%rdx), %edx
	cmpb	%dil, %dl
	jg	.L1135
	testb	%dl, %dl
	jne	.L1343
.L1135:
	movb	%al, (%r8)
	movq	%rsi, %rax
	movq	%rsi, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L1136
	testb	%al, %al
	jne	.L1344
.L1136:
	movb	%cl, (%rsi)
	addq	$1, %r8
	jmp	.L1137
.L1108:
	cmpb	%r8b, %sil
	jg	.L1114
	testb	%sil, %sil
	jne	.L1345
.L1114:
	movq	%r14, %rsi
	movq	%r14, %r8
	movzbl	-1(%r10), %eax
	shrq	$3, %rsi
	andl	$7, %r8d
	movzbl	2147450880(%rsi), %esi
	cmpb	%r8b, %sil
	jg	.L1115
	testb	%sil, %sil
	jne	.L1346
.L1115:
	movzbl	(%r14), %esi
	cmpb	%al, %cl
	jl	.L1327
	cmpb	%al, %dl
	jge	.L1117
.L1326:
	movb	%al, (%r14)
	movb	%sil, -1(%r10)
	jmp	.L1112
	.p2align 4,,10
	.p2align 3
.L1125:
	movq	%rdi, %rsi
	cmpq	%rsi, %r8
	jb	.L1129
	.p2align 4,,10
	.p2align 3
.L1342:
	movb	$-8, 2147450880(%r12)
	subq	$1, %r13
	cmpb	$0, 2147450880(%rbp)
	movq	24(%rsp), %r10
	jne	.L1347
	leaq	-32(%r15), %rdi
	movq	%r8, -896(%r15)
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1348
	cmpb	$0, 2147450880(%rbp)
	movq	%r10, -32(%r15)
	jne	.L1349
	movq	%r13, %rdx
	movq	%r10, %rsi
	movq	%r8, %rdi
	call	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0
	cmpb	$0, 2147450880(%rbp)
	jne	.L1350
	movq	-896(%r15), %r10
	movb	$-8, 2147450880(%rbp)
	movq	%r10, %rax
	subq	%r14, %rax
	cmpq	$16, %rax
	jle	.L1351
	testq	%r13, %r13
	jne	.L1053
	movq	40(%rsp), %r13
.L1051:
	leaq	-2(%rax), %rdx
	leaq	-832(%r15), %r8
	movq	%r10, 136(%rsp)
	movq	%rdx, %rbx
	leaq	-1(%rax), %rdx
	andl	$1, %eax
	movq	%r13, 144(%rsp)
	movq	%rax, 64(%rsp)
	sarq	%rbx
	sarq	%rdx
	leaq	-800(%r15), %rax
	movq	%rax, 72(%rsp)
	movq	%r8, %rax
	shrq	$3, %rax
	movq	%rbx, 112(%rsp)
	movq	%rax, 24(%rsp)
	leaq	-448(%r15), %rax
	movq	%rax, 120(%rsp)
	shrq	$3, %rax
	movq	%rax, %rsi
	leaq	-320(%r15), %rax
	movq	%rdx, (%rsp)
	shrq	$3, %rax
	movq	%r8, 152(%rsp)
	movq	%rax, 96(%rsp)
	leaq	-416(%r15), %rax
	movq	%rax, 128(%rsp)
	shrq	$3, %rax
	movq	%rax, %r11
.L1096:
	movq	72(%rsp), %rax
	movq	24(%rsp), %rdx
	leaq	(%r14,%rbx), %rdi
	shrq	$3, %rax
	movb	$0, 2147450880(%rdx)
	movq	%rdi, -800(%r15)
	movb	$-8, 2147450880(%rax)
	cmpb	$0, 2147450880(%rdx)
	jne	.L1352
	movq	%rdi, %rax
	movq	%rdi, %rdx
	movq	%rdi, -832(%r15)
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L1056
	testb	%al, %al
	jne	.L1353
.L1056:
	movq	24(%rsp), %rax
	movzbl	(%r14,%rbx), %r10d
	movb	$-8, 2147450880(%rax)
	movq	(%rsp), %rax
	cmpq	%rax, %rbx
	jge	.L1057
	leaq	-768(%r15), %rax
	movq	%rbx, 32(%rsp)
	movq	%rbx, %rdx
	leaq	-608(%r15), %r12
	movq	%rax, %r9
	movq	%rax, 80(%rsp)
	shrq	$3, %r12
	leaq	-736(%r15), %rax
	movq	%rax, %r8
	movq	%rax, 88(%rsp)
	shrq	$3, %r9
	leaq	-576(%r15), %rax
	leaq	-640(%r15), %rbp
	leaq	-544(%r15), %r13
	shrq	$3, %rax
	movb	%r10b, 40(%rsp)
	movq	%rax, 8(%rsp)
	shrq	$3, %rbp
	shrq	$3, %r13
	movq	%rsi, 48(%rsp)
	shrq	$3, %r8
	movq	%r11, 56(%rsp)
	jmp	.L1069
	.p2align 4,,10
	.p2align 3
.L1144:
	movq	%rax, %rdx
.L1069:
	leaq	2(%rdx,%rdx), %rsi
	leaq	(%r14,%rsi), %rcx
	leaq	-1(%rsi), %rax
	movq	%rcx, %r10
	leaq	(%r14,%rax), %rdi
	movq	%rcx, %r11
	shrq	$3, %r10
	movq	%rdi, -608(%r15)
	andl	$7, %r11d
	movb	$-8, 2147450880(%r12)
	movq	%rcx, -640(%r15)
	movb	$-8, 2147450880(%rbp)
	movzbl	2147450880(%r10), %r10d
	cmpb	%r11b, %r10b
	jg	.L1060
	testb	%r10b, %r10b
	jne	.L1354
.L1060:
	movq	%rdi, %r10
	movq	%rdi, %rbx
	movzbl	(%rcx), %r11d
	shrq	$3, %r10
	andl	$7, %ebx
	movzbl	2147450880(%r10), %r10d
	cmpb	%bl, %r10b
	jg	.L1061
	testb	%r10b, %r10b
	jne	.L1355
.L1061:
	cmpb	(%rdi), %r11b
	jl	.L1062
	movq	%rcx, %rdi
	movq	%rsi, %rax
.L1062:
	movb	$0, 2147450880(%r9)
	movq	%rdi, -544(%r15)
	movb	$-8, 2147450880(%r13)
	cmpb	$0, 2147450880(%r9)
	jne	.L1356
	movq	%rdi, %rcx
	movq	%rdi, %rsi
	movq	%rdi, -768(%r15)
	shrq	$3, %rcx
	andl	$7, %esi
	movzbl	2147450880(%rcx), %ecx
	cmpb	%sil, %cl
	jg	.L1065
	testb	%cl, %cl
	jne	.L1357
.L1065:
	movq	8(%rsp), %rbx
	addq	%r14, %rdx
	movzbl	(%rdi), %esi
	movb	$0, 2147450880(%r8)
	movq	%rdx, -576(%r15)
	movb	$-8, 2147450880(%rbx)
	cmpb	$0, 2147450880(%r8)
	jne	.L1358
	movq	%rdx, %rcx
	movq	%rdx, %r10
	movq	%rdx, -736(%r15)
	shrq	$3, %rcx
	andl	$7, %r10d
	movzbl	2147450880(%rcx), %ecx
	cmpb	%r10b, %cl
	jg	.L1068
	testb	%cl, %cl
	jne	.L1359
.L1068:
	movq	(%rsp), %rbx
	movb	%sil, (%rdx)
	movb	$-8, 2147450880(%r8)
	movb	$-8, 2147450880(%r9)
	cmpq	%rbx, %rax
	jl	.L1144
	cmpq	$0, 64(%rsp)
	movq	32(%rsp), %rbx
	movzbl	40(%rsp), %r10d
	movq	48(%rsp), %rsi
	movq	56(%rsp), %r11
	jne	.L1070
.L1140:
	movq	112(%rsp), %rdx
	cmpq	%rdx, %rax
	je	.L1360
.L1070:
	leaq	-912(%r15), %r8
	movq	%r8, %rdx
	shrq	$3, %rdx
	movb	$1, 2147450880(%rdx)
	leaq	-1(%rax), %rdx
	sarq	%rdx
	cmpq	%rax, %rbx
	jge	.L1077
	leaq	-288(%r15), %r9
	leaq	-352(%r15), %rbp
	movq	%r8, 8(%rsp)
	movq	%rax, %rcx
	movq	96(%rsp), %r13
	shrq	$3, %r9
	shrq	$3, %rbp
	jmp	.L1087
	.p2align 4,,10
	.p2align 3
.L1367:
	movb	$0, 2147450880(%rsi)
	movq	%rdi, -320(%r15)
	movb	$-8, 2147450880(%r13)
	cmpb	$0, 2147450880(%rsi)
	jne	.L1361
	movq	%rdi, %rcx
	movq	%rdi, %r8
	movq	%rdi, -448(%r15)
	shrq	$3, %rcx
	andl	$7, %r8d
	movzbl	2147450880(%rcx), %ecx
	cmpb	%r8b, %cl
	jg	.L1083
	testb	%cl, %cl
	jne	.L1362
.L1083:
	movzbl	(%rdi), %r8d
	movb	$0, 2147450880(%r11)
	movq	%rax, -352(%r15)
	movb	$-8, 2147450880(%rbp)
	cmpb	$0, 2147450880(%r11)
	jne	.L1363
	movq	%rax, %rcx
	movq	%rax, %r12
	movq	%rax, -416(%r15)
	shrq	$3, %rcx
	andl	$7, %r12d
	movzbl	2147450880(%rcx), %ecx
	cmpb	%r12b, %cl
	jg	.L1086
	testb	%cl, %cl
	jne	.L1364
.L1086:
	leaq	-1(%rdx), %rcx
	movb	%r8b, (%rax)
	movq	%rcx, %rax
	movb	$-8, 2147450880(%r11)
	shrq	$63, %rax
	movb	$-8, 2147450880(%rsi)
	addq	%rcx, %rax
	movq	%rdx, %rcx
	sarq	%rax
	cmpq	%rdx, %rbx
	jge	.L1365
	movq	%rax, %rdx
.L1087:
	leaq	(%r14,%rdx), %rdi
	movq	%rdi, %rax
	movq	%rdi, -288(%r15)
	movq	%rdi, %r8
	shrq	$3, %rax
	movb	$-8, 2147450880(%r9)
	andl	$7, %r8d
	movzbl	2147450880(%rax), %eax
	cmpb	%r8b, %al
	jg	.L1079
	testb	%al, %al
	jne	.L1366
.L1079:
	leaq	(%r14,%rcx), %rax
	cmpb	(%rdi), %r10b
	jg	.L1367
	movq	8(%rsp), %r8
.L1080:
	leaq	-384(%r15), %rdx
	leaq	-256(%r15), %rcx
	movq	%rdx, %rdi
	shrq	$3, %rcx
	shrq	$3, %rdi
	movb	$0, 2147450880(%rdi)
	movq	%rax, -256(%r15)
	movb	$-8, 2147450880(%rcx)
	cmpb	$0, 2147450880(%rdi)
	jne	.L1368
	movq	%rax, %rcx
	movq	%rax, %rdi
	movq	%rax, -384(%r15)
	shrq	$3, %rcx
	andl	$7, %edi
	movzbl	2147450880(%rcx), %ecx
	cmpb	%dil, %cl
	jg	.L1094
	testb	%cl, %cl
	jne	.L1369
.L1094:
	movb	%r10b, (%rax)
	movq	%r8, %rax
	shrq	$3, %rdx
	shrq	$3, %rax
	movb	$-8, 2147450880(%rdx)
	movb	$-8, 2147450880(%rax)
	testq	%rbx, %rbx
	je	.L1095
.L1091:
	subq	$1, %rbx
	jmp	.L1096
.L1117:
	movb	%dl, (%r14)
	movb	%sil, (%rdi)
	jmp	.L1112
.L1095:
	movq	136(%rsp), %r10
	leaq	-864(%r15), %rax
	movq	%r14, %rbp
	movq	144(%rsp), %r13
	shrq	$3, %rax
	shrq	$3, %rbp
	movq	%r10, -864(%r15)
	leaq	-1(%r10), %rbx
	movb	$-8, 2147450880(%rax)
	.p2align 4,,10
	.p2align 3
.L1100:
	movq	%rbx, %rax
	movq	%rbx, %rdx
	shrq	$3, %rax
	andl	$7, %edx
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L1098
	testb	%al, %al
	jne	.L1370
.L1098:
	movq	%r14, %rcx
	movzbl	2147450880(%rbp), %eax
	movsbl	(%rbx), %edx
	andl	$7, %ecx
	cmpb	%cl, %al
	jg	.L1099
	testb	%al, %al
	jne	.L1371
.L1099:
	movzbl	(%r14), %eax
	movq	%rbx, %r12
	movq	%r14, %rdi
	subq	$1, %rbx
	subq	%r14, %r12
	movb	%al, 1(%rbx)
	movq	%r12, %rsi
	call	_ZSt13__adjust_heapIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEElcNS0_5__ops15_Iter_less_iterEEvT_T0_SA_T1_T2_.constprop.0
	cmpq	$1, %r12
	jg	.L1100
.L1046:
	movq	16(%rsp), %rbx
	cmpq	%rbx, 104(%rsp)
	jne	.L1372
	leaq	2147450888(%r13), %rdi
	leaq	2147450880(%r13), %rax
	movq	$0, 2147450880(%r13)
	movq	$0, 2147450992(%r13)
	andq	$-8, %rdi
	subq	%rdi, %rax
	leal	120(%rax), %ecx
	xorl	%eax, %eax
	shrl	$3, %ecx
	rep stosq
.L1045:
	addq	$1128, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L1365:
	.cfi_restore_state
	movq	8(%rsp), %r8
	movq	%rdi, %rax
	jmp	.L1080
.L1360:
	leaq	-704(%r15), %rbp
	leaq	1(%rax,%rax), %rax
	movq	%rbp, %rcx
	leaq	-480(%r15), %rdx
	leaq	(%r14,%rax), %r9
	shrq	$3, %rcx
	shrq	$3, %rdx
	movb	$0, 2147450880(%rcx)
	movq	%r9, -480(%r15)
	movb	$-8, 2147450880(%rdx)
	cmpb	$0, 2147450880(%rcx)
	jne	.L1373
	movq	%r9, %rdx
	movq	%r9, %rcx
	movq	%r9, -704(%r15)
	shrq	$3, %rdx
	andl	$7, %ecx
	movzbl	2147450880(%rdx), %edx
	cmpb	%cl, %dl
	jg	.L1073
	testb	%dl, %dl
	jne	.L1374
.L1073:
	leaq	-672(%r15), %r12
	leaq	-512(%r15), %rdx
	movzbl	(%r9), %r8d
	movq	%r12, %rcx
	shrq	$3, %rdx
	shrq	$3, %rcx
	movb	$0, 2147450880(%rcx)
	movq	%rdi, -512(%r15)
	movb	$-8, 2147450880(%rdx)
	cmpb	$0, 2147450880(%rcx)
	jne	.L1375
	movq	%rdi, %rdx
	movq	%rdi, %rcx
	movq	%rdi, -672(%r15)
	shrq	$3, %rdx
	andl	$7, %ecx
	movzbl	2147450880(%rdx), %edx
	cmpb	%cl, %dl
	jg	.L1076
	testb	%dl, %dl
	jne	.L1376
.L1076:
	movq	%rbp, %rdx
	shrq	$3, %r12
	movb	%r8b, (%rdi)
	movq	%r9, %rdi
	movb	$-8, 2147450880(%r12)
	shrq	$3, %rdx
	movb	$-8, 2147450880(%rdx)
	jmp	.L1070
.L1351:
	movq	40(%rsp), %r13
	jmp	.L1046
.L1057:
	cmpq	$0, 64(%rsp)
	je	.L1146
	leaq	-912(%r15), %r8
	leaq	-384(%r15), %rdx
	movq	%r8, %rax
	movq	%rdx, %rcx
	shrq	$3, %rax
	shrq	$3, %rcx
	movb	$1, 2147450880(%rax)
	leaq	-256(%r15), %rax
	shrq	$3, %rax
	movb	$0, 2147450880(%rcx)
	movq	%rdi, -256(%r15)
	movb	$-8, 2147450880(%rax)
	cmpb	$0, 2147450880(%rcx)
	jne	.L1377
	movq	%rdi, %rax
	movq	%rdi, %rcx
	movq	%rdi, -384(%r15)
	shrq	$3, %rax
	andl	$7, %ecx
	movzbl	2147450880(%rax), %eax
	cmpb	%cl, %al
	jg	.L1143
	testb	%al, %al
	jne	.L1378
.L1143:
	shrq	$3, %rdx
	shrq	$3, %r8
	movb	%r10b, (%rdi)
	movb	$-8, 2147450880(%rdx)
	movb	$-8, 2147450880(%r8)
	jmp	.L1091
.L1146:
	movq	%rbx, %rax
	jmp	.L1140
.L1339:
	call	__asan_report_load1@PLT
.L1341:
	call	__asan_report_load1@PLT
.L1338:
	movq	%r14, %rdi
	call	__asan_report_load1@PLT
.L1337:
	movq	%r8, %rdi
	call	__asan_report_load1@PLT
.L1340:
	call	__asan_report_load1@PLT
.L1369:
	movq	%rax, %rdi
	call	__asan_report_store1@PLT
.L1373:
	movq	%rbp, %rdi
	call	__asan_report_store8@PLT
.L1347:
	movq	32(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1372:
	movdqa	.LC2(%rip), %xmm0
	movq	$1172321806, (%rbx)
	movq	%rbx, %rax
	movabsq	$-723401728380766731, %rbx
	movq	%rbx, 2147450992(%r13)
	movups	%xmm0, 2147450880(%r13)
	movups	%xmm0, 2147450896(%r13)
	movups	%xmm0, 2147450912(%r13)
	movups	%xmm0, 2147450928(%r13)
	movups	%xmm0, 2147450944(%r13)
	movups	%xmm0, 2147450960(%r13)
	movups	%xmm0, 2147450976(%r13)
	movq	1016(%rax), %rax
	movb	$0, (%rax)
	jmp	.L1045
.L1346:
	movq	%r14, %rdi
	call	__asan_report_load1@PLT
.L1345:
	movq	%rax, %rdi
	call	__asan_report_load1@PLT
	.p2align 4,,10
	.p2align 3
.L1344:
	movq	%rsi, %rdi
	call	__asan_report_store1@PLT
.L1352:
	movq	152(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1353:
	call	__asan_report_load1@PLT
.L1354:
	movq	%rcx, %rdi
	call	__asan_report_load1@PLT
.L1378:
	call	__asan_report_store1@PLT
.L1377:
	movq	%rdx, %rdi
	call	__asan_report_store8@PLT
.L1349:
	movq	32(%rsp), %rdi
	call	__asan_report_load8@PLT
.L1348:
	call	__asan_report_store8@PLT
	.p2align 4,,10
	.p2align 3
.L1362:
	call	__asan_report_load1@PLT
.L1363:
	movq	128(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1364:
	movq	%rax, %rdi
	call	__asan_report_store1@PLT
.L1368:
	movq	%rdx, %rdi
	call	__asan_report_store8@PLT
.L1376:
	call	__asan_report_store1@PLT
.L1370:
	movq	%rbx, %rdi
	call	__asan_report_load1@PLT
.L1335:
	movq	%rax, %rdi
	call	__asan_report_load1@PLT
.L1334:
	call	__asan_report_load1@PLT
.L1336:
	movq	%r14, %rdi
	call	__asan_report_load1@PLT
.L1371:
	movq	%r14, %rdi
	call	__asan_report_load1@PLT
.L1366:
	call	__asan_report_load1@PLT
.L1361:
	movq	120(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1355:
	call	__asan_report_load1@PLT
.L1356:
	movq	80(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1357:
	call	__asan_report_load1@PLT
.L1358:
	movq	88(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1359:
	movq	%rdx, %rdi
	call	__asan_report_store1@PLT
.L1077:
	leaq	-384(%r15), %rdx
	leaq	-256(%r15), %rax
	movq	%rdx, %rcx
	shrq	$3, %rax
	shrq	$3, %rcx
	movb	$0, 2147450880(%rcx)
	movq	%rdi, -256(%r15)
	movb	$-8, 2147450880(%rax)
	cmpb	$0, 2147450880(%rcx)
	jne	.L1379
	movq	%rdi, %rax
	movq	%rdi, %rcx
	movq	%rdi, -384(%r15)
	shrq	$3, %rax
	andl	$7, %ecx
	movzbl	2147450880(%rax), %eax
	cmpb	%cl, %al
	jg	.L1090
	testb	%al, %al
	jne	.L1380
.L1090:
	movq	%r8, %rax
	shrq	$3, %rdx
	movb	%r10b, (%rdi)
	shrq	$3, %rax
	movb	$-8, 2147450880(%rdx)
	movb	$-8, 2147450880(%rax)
	jmp	.L1091
.L1379:
	movq	%rdx, %rdi
	call	__asan_report_store8@PLT
.L1380:
	call	__asan_report_store1@PLT
	.p2align 4,,10
	.p2align 3
.L1333:
	movq	%rbx, %rdi
	call	__asan_report_load1@PLT
.L1332:
	movq	48(%rsp), %rdi
	call	__asan_report_load8@PLT
.L1331:
	movq	48(%rsp), %rdi
	call	__asan_report_store8@PLT
.L1329:
	call	__asan_report_load8@PLT
.L1328:
	movl	$960, %edi
	movq	%rdx, (%rsp)
	call	__asan_stack_malloc_4@PLT
	movq	(%rsp), %rdx
	testq	%rax, %rax
	cmove	16(%rsp), %rax
	movq	%rax, 16(%rsp)
	jmp	.L1043
.L1330:
	call	__asan_report_load8@PLT
	.p2align 4,,10
	.p2align 3
.L1343:
	movq	%r8, %rdi
	call	__asan_report_store1@PLT
.L1350:
	movq	32(%rsp), %rdi
	call	__asan_report_load8@PLT
.L1374:
	movq	%r9, %rdi
	call	__asan_report_load1@PLT
.L1375:
	movq	%r12, %rdi
	call	__asan_report_store8@PLT
	.cfi_endproc
.LFE7819:
	.size	_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0, .-_ZSt16__introsort_loopIN9__gnu_cxx17__normal_iteratorIPcSt6vectorIcSaIcEEEElNS0_5__ops15_Iter_less_iterEEvT_S9_T0_T1_.isra.0
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6069:
.LFB6069:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	movq	%rsi, %rax
	movq	%rsi, %rdx
	pushq	%rbx
	.cfi_def_cfa_offset 24
	.cfi_offset 3, -24
	shrq	$3, %rax
	andl	$7, %edx
	subq	$8, %rsp
	.cfi_def_cfa_offset 32
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L1382
	testb	%al, %al
	jne	.L1400
.L1382:
	leaq	8(%rdi), %rdx
	movsbl	(%rsi), %ebp
	movq	%rdx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	testb	%al, %al
	je	.L1383
	jle	.L1401
.L1383:
	movq	%rdi, %rax
	movzbl	8(%rdi), %ebx
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1402
	movq	(%rdi), %rdi
	call	_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale@PLT
	movq	%rax, %rdi
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1403
	movq	(%rdi), %rax
	leaq	32(%rax), %rdx
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L1404
	movl	%ebp, %esi
	call	*32(%rax)
	cmpb	%al, %bl
	sete	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	ret
.L1401:
	.cfi_restore_state
	movq	%rdx, %rdi
	call	__asan_report_load1@PLT
.L1400:
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L1404:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
.L1403:
	call	__asan_report_load8@PLT
.L1402:
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE6069:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6077:
.LFB6077:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	movq	%rsi, %rax
	movq	%rsi, %rdx
	pushq	%rbx
	.cfi_def_cfa_offset 24
	.cfi_offset 3, -24
	shrq	$3, %rax
	andl	$7, %edx
	subq	$8, %rsp
	.cfi_def_cfa_offset 32
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L1406
	testb	%al, %al
	jne	.L1424
.L1406:
	leaq	8(%rdi), %rdx
	movsbl	(%rsi), %ebp
	movq	%rdx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	testb	%al, %al
	je	.L1407
	jle	.L1425
.L1407:
	movq	%rdi, %rax
	movzbl	8(%rdi), %ebx
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1426
	movq	(%rdi), %rdi
	call	_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale@PLT
	movq	%rax, %rdi
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1427
	movq	(%rdi), %rax
	leaq	32(%rax), %rdx
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L1428
	movl	%ebp, %esi
	call	*32(%rax)
	cmpb	%al, %bl
	sete	%al
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	ret
.L1425:
	.cfi_restore_state
	movq	%rdx, %rdi
	call	__asan_report_load1@PLT
.L1424:
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L1428:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
.L1427:
	call	__asan_report_load8@PLT
.L1426:
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE6077:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail12_CharMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6045:
.LFB6045:
	.cfi_startproc
	pushq	%r13
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
	movq	%rsi, %rax
	movq	%rsi, %rdx
	pushq	%r12
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
	shrq	$3, %rax
	andl	$7, %edx
	pushq	%rbp
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	pushq	%rbx
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	movq	%rdi, %rbx
	subq	$8, %rsp
	.cfi_def_cfa_offset 48
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L1430
	testb	%al, %al
	jne	.L1447
.L1430:
	movq	%rbx, %r12
	movsbl	(%rsi), %ebp
	shrq	$3, %r12
	cmpb	$0, 2147450880(%r12)
	jne	.L1448
	movq	(%rbx), %rdi
	call	_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale@PLT
	movq	%rax, %rdi
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1449
	movq	(%rdi), %rax
	leaq	32(%rax), %rdx
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L1450
	movl	%ebp, %esi
	call	*32(%rax)
	cmpb	$0, 2147450880(%r12)
	movl	%eax, %ebp
	jne	.L1451
	movq	(%rbx), %rdi
	call	_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale@PLT
	movq	%rax, %rdi
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1452
	movq	(%rdi), %rax
	leaq	32(%rax), %rdx
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L1453
	movl	$10, %esi
	call	*32(%rax)
	cmpb	$0, 2147450880(%r12)
	movl	%eax, %r13d
	jne	.L1454
	movq	(%rbx), %rdi
	call	_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale@PLT
	movq	%rax, %rdi
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1455
	movq	(%rdi), %rax
	leaq	32(%rax), %rdx
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L1456
	movl	$13, %esi
	call	*32(%rax)
	cmpb	%bpl, %r13b
	movl	%eax, %edx
	setne	%al
	cmpb	%bpl, %dl
	setne	%dl
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_def_cfa_offset 32
	andl	%edx, %eax
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
.L1447:
	.cfi_restore_state
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L1456:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
.L1455:
	call	__asan_report_load8@PLT
.L1454:
	movq	%rbx, %rdi
	call	__asan_report_load8@PLT
.L1453:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
.L1452:
	call	__asan_report_load8@PLT
.L1451:
	movq	%rbx, %rdi
	call	__asan_report_load8@PLT
.L1450:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
.L1449:
	call	__asan_report_load8@PLT
.L1448:
	movq	%rbx, %rdi
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE6045:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6038:
.LFB6038:
	.cfi_startproc
	pushq	%r13
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
	movq	%rsi, %rax
	movq	%rsi, %rdx
	pushq	%r12
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
	shrq	$3, %rax
	andl	$7, %edx
	pushq	%rbp
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	pushq	%rbx
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	movq	%rdi, %rbx
	subq	$8, %rsp
	.cfi_def_cfa_offset 48
	movzbl	2147450880(%rax), %eax
	cmpb	%dl, %al
	jg	.L1458
	testb	%al, %al
	jne	.L1475
.L1458:
	movq	%rbx, %r12
	movsbl	(%rsi), %ebp
	shrq	$3, %r12
	cmpb	$0, 2147450880(%r12)
	jne	.L1476
	movq	(%rbx), %rdi
	call	_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale@PLT
	movq	%rax, %rdi
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1477
	movq	(%rdi), %rax
	leaq	32(%rax), %rdx
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L1478
	movl	%ebp, %esi
	call	*32(%rax)
	cmpb	$0, 2147450880(%r12)
	movl	%eax, %ebp
	jne	.L1479
	movq	(%rbx), %rdi
	call	_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale@PLT
	movq	%rax, %rdi
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1480
	movq	(%rdi), %rax
	leaq	32(%rax), %rdx
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L1481
	movl	$10, %esi
	call	*32(%rax)
	cmpb	$0, 2147450880(%r12)
	movl	%eax, %r13d
	jne	.L1482
	movq	(%rbx), %rdi
	call	_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale@PLT
	movq	%rax, %rdi
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1483
	movq	(%rdi), %rax
	leaq	32(%rax), %rdx
	movq	%rdx, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L1484
	movl	$13, %esi
	call	*32(%rax)
	cmpb	%bpl, %r13b
	movl	%eax, %edx
	setne	%al
	cmpb	%bpl, %dl
	setne	%dl
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_def_cfa_offset 32
	andl	%edx, %eax
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
.L1475:
	.cfi_restore_state
	movq	%rsi, %rdi
	call	__asan_report_load1@PLT
.L1484:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
.L1483:
	call	__asan_report_load8@PLT
.L1482:
	movq	%rbx, %rdi
	call	__asan_report_load8@PLT
.L1481:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
.L1480:
	call	__asan_report_load8@PLT
.L1479:
	movq	%rbx, %rdi
	call	__asan_report_load8@PLT
.L1478:
	movq	%rdx, %rdi
	call	__asan_report_load8@PLT
.L1477:
	call	__asan_report_load8@PLT
.L1476:
	movq	%rbx, %rdi
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE6038:
	.size	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc, .-_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb1ELb1ELb0EEEE9_M_invokeERKSt9_Any_dataOc
	.section	.text._ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv,"axG",@progbits,_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv,comdat
	.align 2
	.p2align 4
	.weak	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv
	.type	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv, @function
_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv:
.LASANPC7770:
.LFB7770:
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gxx_personality_v0
	.cfi_lsda 0x1b,.LLSDA7770
	pushq	%r13
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
	pushq	%r12
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
	pushq	%rbp
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	movq	%rdi, %rbp
	addq	$96, %rdi
	pushq	%rbx
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	subq	$8, %rsp
	.cfi_def_cfa_offset 48
	call	_ZNSt6localeD1Ev@PLT
	leaq	80(%rbp), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1513
	leaq	72(%rbp), %r13
	movq	80(%rbp), %r12
	movq	%r13, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1514
	movq	72(%rbp), %rbx
	cmpq	%rbx, %r12
	jne	.L1492
	jmp	.L1488
	.p2align 4,,10
	.p2align 3
.L1490:
	addq	$48, %rbx
	cmpq	%rbx, %r12
	je	.L1515
.L1492:
	movq	%rbx, %rax
	shrq	$3, %rax
	movzbl	2147450880(%rax), %eax
	testb	%al, %al
	je	.L1489
	cmpb	$3, %al
	jle	.L1516
.L1489:
	cmpl	$11, (%rbx)
	jne	.L1490
	leaq	32(%rbx), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1517
	movq	32(%rbx), %rax
	testq	%rax, %rax
	je	.L1490
	leaq	16(%rbx), %rdi
	addq	$48, %rbx
	movl	$3, %edx
	movq	%rdi, %rsi
	call	*%rax
	cmpq	%rbx, %r12
	jne	.L1492
.L1515:
	movq	%r13, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1518
	movq	72(%rbp), %rbx
.L1488:
	testq	%rbx, %rbx
	je	.L1494
	leaq	88(%rbp), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1519
	movq	88(%rbp), %rsi
	movq	%rbx, %rdi
	subq	%rbx, %rsi
	call	_ZdlPvm@PLT
.L1494:
	leaq	16(%rbp), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1520
	movq	16(%rbp), %rdi
	testq	%rdi, %rdi
	je	.L1485
	leaq	32(%rbp), %rax
	movq	%rax, %rdx
	shrq	$3, %rdx
	cmpb	$0, 2147450880(%rdx)
	jne	.L1521
	movq	32(%rbp), %rsi
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	subq	%rdi, %rsi
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	jmp	_ZdlPvm@PLT
	.p2align 4,,10
	.p2align 3
.L1485:
	.cfi_restore_state
	addq	$8, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
.L1516:
	.cfi_restore_state
	movq	%rbx, %rdi
	call	__asan_report_load4@PLT
.L1517:
	call	__asan_report_load8@PLT
.L1520:
	call	__asan_report_load8@PLT
.L1514:
	movq	%r13, %rdi
	call	__asan_report_load8@PLT
.L1513:
	call	__asan_report_load8@PLT
.L1519:
	call	__asan_report_load8@PLT
.L1518:
	movq	%r13, %rdi
	call	__asan_report_load8@PLT
.L1521:
	movq	%rax, %rdi
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE7770:
	.globl	__gxx_personality_v0
	.section	.gcc_except_table._ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv,"aG",@progbits,_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv,comdat
.LLSDA7770:
	.byte	0xff
	.byte	0xff
	.byte	0x1
	.uleb128 .LLSDACSE7770-.LLSDACSB7770
.LLSDACSB7770:
.LLSDACSE7770:
	.section	.text._ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv,"axG",@progbits,_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv,comdat
	.size	_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv, .-_ZNSt23_Sp_counted_ptr_inplaceINSt8__detail4_NFAINSt7__cxx1112regex_traitsIcEEEESaIvELN9__gnu_cxx12_Lock_policyE2EE10_M_disposeEv
	.section	.text._ZNSt8_Rb_treeIlSt4pairIKllESt10_Select1stIS2_ESt4lessIlESaIS2_EE8_M_eraseEPSt13_Rb_tree_nodeIS2_E.isra.0,"axG",@progbits,_ZNSt8__detail9_StateSeqINSt7__cxx1112regex_traitsIcEEE8_M_cloneEv,comdat
	.align 2
	.p2align 4
	.type	_ZNSt8_Rb_treeIlSt4pairIKllESt10_Select1stIS2_ESt4lessIlESaIS2_EE8_M_eraseEPSt13_Rb_tree_nodeIS2_E.isra.0, @function
_ZNSt8_Rb_treeIlSt4pairIKllESt10_Select1stIS2_ESt4lessIlESaIS2_EE8_M_eraseEPSt13_Rb_tree_nodeIS2_E.isra.0:
.LASANPC7829:
.LFB7829:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$40, %rsp
	.cfi_def_cfa_offset 96
	movq	%rdi, 8(%rsp)
	testq	%rdi, %rdi
	je	.L1522
.L1558:
	movq	8(%rsp), %rax
	leaq	24(%rax), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1596
	movq	8(%rsp), %rax
	movq	24(%rax), %rax
	movq	%rax, (%rsp)
	testq	%rax, %rax
	je	.L1525
.L1556:
	movq	(%rsp), %rax
	leaq	24(%rax), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1597
	movq	(%rsp), %rax
	movq	24(%rax), %r14
	testq	%r14, %r14
	je	.L1527
.L1554:
	leaq	24(%r14), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1598
	movq	24(%r14), %r15
	testq	%r15, %r15
	je	.L1529
.L1552:
	leaq	24(%r15), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1599
	movq	24(%r15), %rbx
	testq	%rbx, %rbx
	je	.L1531
.L1550:
	leaq	24(%rbx), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1600
	movq	24(%rbx), %r12
	testq	%r12, %r12
	je	.L1533
.L1548:
	leaq	24(%r12), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1601
	movq	24(%r12), %rbp
	testq	%rbp, %rbp
	je	.L1535
.L1546:
	leaq	24(%rbp), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1602
	movq	24(%rbp), %rax
	testq	%rax, %rax
	je	.L1537
.L1544:
	leaq	24(%rax), %rdi
	movq	%rdi, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L1603
	movq	24(%rax), %r13
	testq	%r13, %r13
	je	.L1539
.L1542:
	leaq	24(%r13), %rdi
	movq	%rdi, %rsi
	shrq	$3, %rsi
	cmpb	$0, 2147450880(%rsi)
	jne	.L1604
	movq	24(%r13), %rdi
	movq	%rax, 16(%rsp)
	call	_ZNSt8_Rb_treeIlSt4pairIKllESt10_Select1stIS2_ESt4lessIlESaIS2_EE8_M_eraseEPSt13_Rb_tree_nodeIS2_E.isra.0
	leaq	16(%r13), %rdi
	movq	16(%rsp), %rax
	movq	%rdi, %rsi
	shrq	$3, %rsi
	cmpb	$0, 2147450880(%rsi)
	jne	.L1605
	movq	16(%r13), %r8
	movl	$48, %esi
	movq	%r13, %rdi
	movq	%rax, 24(%rsp)
	movq	%r8, 16(%rsp)
	call	_ZdlPvm@PLT
	movq	16(%rsp), %r8
	movq	24(%rsp), %rax
	testq	%r8, %r8
	je	.L1539
	movq	%r8, %r13
	jmp	.L1542
.L1533:
	leaq	16(%rbx), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1606
	movq	16(%rbx), %rbp
	movl	$48, %esi
	movq	%rbx, %rdi
	call	_ZdlPvm@PLT
	testq	%rbp, %rbp
	je	.L1531
	movq	%rbp, %rbx
	jmp	.L1550
	.p2align 4,,10
	.p2align 3
.L1539:
	leaq	16(%rax), %rdi
	movq	%rdi, %rcx
	shrq	$3, %rcx
	cmpb	$0, 2147450880(%rcx)
	jne	.L1607
	movq	16(%rax), %r13
	movl	$48, %esi
	movq	%rax, %rdi
	call	_ZdlPvm@PLT
	testq	%r13, %r13
	je	.L1537
	movq	%r13, %rax
	jmp	.L1544
	.p2align 4,,10
	.p2align 3
.L1535:
	leaq	16(%r12), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1608
	movq	16(%r12), %rbp
	movl	$48, %esi
	movq	%r12, %rdi
	call	_ZdlPvm@PLT
	testq	%rbp, %rbp
	je	.L1533
	movq	%rbp, %r12
	jmp	.L1548
.L1531:
	leaq	16(%r15), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1609
	movq	16(%r15), %rbx
	movl	$48, %esi
	movq	%r15, %rdi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L1529
	movq	%rbx, %r15
	jmp	.L1552
	.p2align 4,,10
	.p2align 3
.L1537:
	leaq	16(%rbp), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1610
	movq	16(%rbp), %rax
	movl	$48, %esi
	movq	%rbp, %rdi
	movq	%rax, 16(%rsp)
	call	_ZdlPvm@PLT
	movq	16(%rsp), %rax
	testq	%rax, %rax
	je	.L1535
	movq	%rax, %rbp
	jmp	.L1546
.L1529:
	leaq	16(%r14), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1611
	movq	16(%r14), %rbx
	movl	$48, %esi
	movq	%r14, %rdi
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L1527
	movq	%rbx, %r14
	jmp	.L1554
.L1605:
	call	__asan_report_load8@PLT
.L1604:
	call	__asan_report_load8@PLT
.L1607:
	call	__asan_report_load8@PLT
.L1603:
	call	__asan_report_load8@PLT
.L1527:
	movq	(%rsp), %rax
	leaq	16(%rax), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1612
	movq	(%rsp), %rdi
	movl	$48, %esi
	movq	16(%rdi), %rbx
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L1525
	movq	%rbx, (%rsp)
	jmp	.L1556
.L1602:
	call	__asan_report_load8@PLT
.L1601:
	call	__asan_report_load8@PLT
.L1608:
	call	__asan_report_load8@PLT
.L1610:
	call	__asan_report_load8@PLT
.L1525:
	movq	8(%rsp), %rax
	leaq	16(%rax), %rdi
	movq	%rdi, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1613
	movq	8(%rsp), %rdi
	movl	$48, %esi
	movq	16(%rdi), %rbx
	call	_ZdlPvm@PLT
	testq	%rbx, %rbx
	je	.L1522
	movq	%rbx, 8(%rsp)
	jmp	.L1558
.L1522:
	addq	$40, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
.L1606:
	.cfi_restore_state
	call	__asan_report_load8@PLT
.L1600:
	call	__asan_report_load8@PLT
.L1599:
	call	__asan_report_load8@PLT
.L1609:
	call	__asan_report_load8@PLT
.L1596:
	call	__asan_report_load8@PLT
.L1613:
	call	__asan_report_load8@PLT
.L1612:
	call	__asan_report_load8@PLT
.L1611:
	call	__asan_report_load8@PLT
.L1598:
	call	__asan_report_load8@PLT
.L1597:
	call	__asan_report_load8@PLT
	.cfi_endproc
.LFE7829:
	.size	_ZNSt8_Rb_treeIlSt4pairIKllESt10_Select1stIS2_ESt4lessIlESaIS2_EE8_M_eraseEPSt13_Rb_tree_nodeIS2_E.isra.0, .-_ZNSt8_Rb_treeIlSt4pairIKllESt10_Select1stIS2_ESt4lessIlESaIS2_EE8_M_eraseEPSt13_Rb_tree_nodeIS2_E.isra.0
	.section	.text._ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc,"axG",@progbits,_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc,comdat
	.p2align 4
	.weak	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc
	.type	_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc, @function
_ZNSt17_Function_handlerIFbcENSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEEE9_M_invokeERKSt9_Any_dataOc:
.LASANPC6017:
.LFB6017:
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gxx_personality_v0
	.cfi_lsda 0x1b,.LLSDA6017
	movq	%rsi, %rax
	pushq	%r12
	.cfi_def_cfa_offset 16
	.cfi_offset 12, -16
	movq	%rsi, %rdx
	shrq	$3, %rax
	pushq	%rbp
	.cfi_def_cfa_offset 24
	.cfi_offset 6, -24
	andl	$7, %edx
	pushq	%rbx
	.cfi_def_cfa_offset 32
	.cfi_offset 3, -32
	movzbl	2147450880(%rax), %eax
	movq	%rdi, %rbx
	cmpb	%dl, %al
	jg	.L1615
	testb	%al, %al
	jne	.L1638
.L1615:
	movsbl	(%rsi), %ebp
	movzbl	_ZGVZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEclEcE5__nul(%rip), %eax
	testb	%al, %al
	jne	.L1617
	leaq	_ZGVZNKSt8__detail11_AnyMatcherINSt7__cxx1112regex_traitsIcEELb0ELb1ELb1EEclEcE5__nul(%rip), %r12
	movq	%r12, %rdi
	call	__cxa_guard_acquire@PLT
	testl	%eax, %eax
	jne	.L1639
.L1617:
	movq	%rbx, %rax
	shrq	$3, %rax
	cmpb	$0, 2147450880(%rax)
	jne	.L1640
	movq	(%rbx), %rdi
.LEHB0:
	call	_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale@PLT
	movq	%rax, %rdi
	shrq	$3,