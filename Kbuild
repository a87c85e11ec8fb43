# SPDX-License-Identifier: GPL-2.0-only

obj-$(CONFIG_INFINIBAND_HERMON) += ib_hermon.o

# The layers, from the bottom up. Calls go only downward.
ib_hermon-y := trace.o debugfs.o pci.o cmd.o fw.o hca_caps.o
ib_hermon-y += profile.o extent.o dma.o icm.o pool.o pressure.o mtt.o ring.o
ib_hermon-y += event.o irq.o overrun.o eq.o hca.o
ib_hermon-y += ucontext.o pd.o ah.o mr.o cq_event.o cq.o srq.o
ib_hermon-y += qp_event.o qp.o qp_modify.o mcast.o port.o
ib_hermon-y += post.o post_sqp.o poll.o trap.o mad.o
ib_hermon-y += sysfs.o stats.o restrack.o health.o netns.o verbs.o
ib_hermon-y += device.o recovery.o devlink.o main.o

# For the tracepoint macros, which include trace.h again.
CFLAGS_trace.o := -I$(src)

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
