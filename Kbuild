# SPDX-License-Identifier: GPL-2.0-only

obj-$(CONFIG_INFINIBAND_HERMON) += ib_hermon.o

ib_hermon-y += core/buf.o core/cmd.o core/debugfs.o core/dma.o core/extent.o core/fw.o
ib_hermon-y += core/icm.o core/mtt.o core/pci.o core/pool.o core/pressure.o core/profile.o
ib_hermon-y += core/trace.o
ib_hermon-y += eq.o eq_overrun.o eq_poll.o event.o hca_caps.o mcg.o
ib_hermon-y += ib/ah.o ib/cq_event.o ib/mad.o ib/netns.o ib/pd.o ib/poll.o ib/post.o
ib_hermon-y += ib/post_sqp.o ib/qp_event.o ib/qp_modify.o ib/restrack.o ib/stats.o ib/sysfs.o
ib_hermon-y += ib/trap.o ib/ucontext.o ib/verbs.o ib/verbs_cq.o ib/verbs_mr.o ib/verbs_port.o
ib_hermon-y += ib/verbs_qp.o ib/verbs_srq.o
ib_hermon-y += dev/card.o dev/devlink.o dev/hca.o dev/health.o dev/main.o dev/recovery.o

subdir-ccflags-y += -I$(src)

# Installed beside mlx4, the module must not have udev load it for every card.
ccflags-$(HERMON_BY_CHOICE) += -DHERMON_NO_ALIASES

# Feature tests for compat.h. Distributions backport, so a version number would not do.
hermon-has = $(shell grep -qsE '$(2)' $(srctree)/include/$(3) && echo -DHAVE_$(1))
ifeq ($(CONFIG_INFINIBAND_HERMON),m)
ifeq ($(and $(call hermon-has,,IBK_LOCAL_DMA_LKEY,rdma/ib_verbs.h),$(CONFIG_NET_DEVLINK),\
	    $(CONFIG_INFINIBAND_USER_ACCESS)),)
$(error ib_hermon needs Linux 6.1 or later, with INFINIBAND_USER_ACCESS and NET_DEVLINK)
endif
endif
hermon-features := \
	$(call hermon-has,BARE_NAMESPACE,import_ns..__stringify,linux/module.h) \
	$(call hermon-has,DEVLINK_DRIVER_NAME,devlink_info_driver_name_put,net/devlink.h) \
	$(call hermon-has,DEVLINK_FEATURES,devlink_set_features,net/devlink.h) \
	$(call hermon-has,DEVLINK_GRACE_IN_OPS,default_graceful_period,net/devlink.h) \
	$(call hermon-has,DEVL_PARAMS,devl_param_driverinit_value_get,net/devlink.h) \
	$(call hermon-has,DEVLINK_VALUE_COPY,devlink_param_value init_val,net/devlink.h) \
	$(call hermon-has,DMAH,struct ib_dmah,rdma/ib_verbs.h) \
	$(call hermon-has,KUNIT_EXPORT,EXPORT_SYMBOL_IF_KUNIT,kunit/visibility.h) \
	$(call hermon-has,PRE_DESTROY_CQ,pre_destroy_cq,rdma/ib_verbs.h) \
	$(call hermon-has,RDMA_ITER,rdma_umem_for_each,rdma/iter.h) \
	$(call hermon-has,RESIZE_USER_CQ,resize_user_cq,rdma/ib_verbs.h) \
	$(call hermon-has,UMEM_GET_VA,ib_umem_get_va,rdma/ib_umem.h) \
	$(call hermon-has,VM_FLAGS_CLEAR,vm_flags_clear,linux/mm.h)
subdir-ccflags-y += $(hermon-features)

obj-$(CONFIG_INFINIBAND_HERMON_KUNIT_TEST) += tests/unit/

# The lab also builds the modules that tests load.
obj-$(HERMON_LAB) += tests/verbs/kernel/
ifeq ($(HERMON_LAB)$(CONFIG_KUNIT),yy)
obj-y += tests/unit/
endif
GCOV_PROFILE := $(HERMON_LAB)
