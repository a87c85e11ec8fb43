# SPDX-License-Identifier: GPL-2.0-only

obj-$(CONFIG_INFINIBAND_HERMON) += ib_hermon.o

# Outside the kernel's tree there is no Kconfig run. Build Ethernet if the kernel has what it needs.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_INFINIBAND_HERMON_ETH ?= $(CONFIG_PAGE_POOL)
subdir-ccflags-$(CONFIG_INFINIBAND_HERMON_ETH) += -DCONFIG_INFINIBAND_HERMON_ETH=1
endif

# The layers, from the bottom up. Calls and includes go only downward; "make lint" checks that.
# tools/driver-files reads these lines, so that nothing else has to list the driver's files.

# core/: the PCI function, commands, ICM, allocators and interrupt vectors
ib_hermon-y := core/trace.o core/debugfs.o core/pci.o core/device.o core/cmd.o core/fw.o
ib_hermon-y += core/profile.o core/dma.o core/icm.o core/pool.o core/extent.o core/mtt.o
ib_hermon-y += core/resources.o core/buf.o core/cursor.o core/irq.o

# The card's objects, with no RDMA type in them
ib_hermon-y += hca_caps.o event.o eq_poll.o eq_overrun.o eq.o cable.o
ib_hermon-y += cq.o srq.o qp.o mr.o port.o port_type.o rule.o mcg_rules.o mcg.o op_request.o
ib_hermon-$(CONFIG_INFINIBAND_HERMON_ETH) += port_eth.o port_tables.o

# ib/: the RDMA device
ib_hermon-y += ib/ucontext.o ib/umem.o ib/pd.o ib/ah.o ib/verbs_mr.o
ib_hermon-y += ib/soft_wc.o ib/cq_event.o ib/verbs_cq.o ib/verbs_srq.o
ib_hermon-y += ib/qp_counter.o ib/qp_event.o ib/verbs_qp.o ib/qp_modify.o
ib_hermon-y += ib/post_sqp.o ib/post.o ib/poll.o
ib_hermon-y += ib/dispatch.o ib/smp.o ib/port_event.o ib/verbs_port.o ib/trap.o ib/mad.o
ib_hermon-y += ib/query_device.o ib/sysfs.o ib/stats.o ib/restrack.o
ib_hermon-y += ib/pause.o ib/replay.o ib/netns.o ib/verbs.o ib/device.o
ib_hermon-$(CONFIG_INFINIBAND_HERMON_ETH) += ib/roce_path.o ib/roce_port.o ib/roce_gid.o
ib_hermon-$(CONFIG_INFINIBAND_HERMON_ETH) += ib/raw_wq.o ib/raw_rss.o ib/raw_flow.o

# net/: the Ethernet interfaces, beside ib/
ib_hermon-$(CONFIG_INFINIBAND_HERMON_ETH) += net/clock.o net/ring.o net/tx.o net/rx.o net/rss.o
ib_hermon-$(CONFIG_INFINIBAND_HERMON_ETH) += net/rx_xdp.o net/xsk.o
ib_hermon-$(CONFIG_INFINIBAND_HERMON_ETH) += net/filter.o net/link.o net/stats.o net/rings.o
ib_hermon-$(CONFIG_INFINIBAND_HERMON_ETH) += net/netdev.o net/selftest.o net/ethtool_link.o
ib_hermon-$(CONFIG_INFINIBAND_HERMON_ETH) += net/ethtool_stats.o net/ethtool.o net/eth.o
ib_hermon-$(CONFIG_INFINIBAND_HERMON_ETH) += net/ntuple.o net/dcb.o

# dev/: a card's life, from probe to removal
ib_hermon-y += dev/hca.o dev/health.o dev/devlink_resources.o dev/devlink_ports.o dev/card.o
ib_hermon-y += dev/recovery.o dev/suspend.o dev/port_types.o dev/sysfs.o
ib_hermon-y += dev/devlink_params.o dev/devlink.o dev/main.o

# Includes name their file from the top of the driver, which shows its layer.
subdir-ccflags-y += -I$(src)

# Installed beside mlx4, the module must not have udev load it for every card.
ccflags-$(HERMON_BY_CHOICE) += -DHERMON_NO_ALIASES

# Feature tests for the compat headers. Distributions backport, so a version number would not do.
hermon-has = $(shell grep -qszE '$(2)' $(srctree)/include/$(3) && echo -DHAVE_$(1))
ifeq ($(CONFIG_INFINIBAND_HERMON),m)
ifeq ($(and $(call hermon-has,,IBK_LOCAL_DMA_LKEY,rdma/ib_verbs.h),$(CONFIG_NET_DEVLINK),\
	    $(CONFIG_INFINIBAND_USER_ACCESS)),)
$(error ib_hermon needs Linux 6.1 or later, with INFINIBAND_USER_ACCESS and NET_DEVLINK)
endif
endif
hermon-features := \
	$(call hermon-has,BARE_NAMESPACE,import_ns..__stringify,linux/module.h) \
	$(call hermon-has,CONST_CYCLECOUNTER,read..const struct cyclecounter,linux/timecounter.h) \
	$(call hermon-has,COUNTER_PORT,counter_unbind_qp..struct ib_qp .qp. u32,rdma/ib_verbs.h) \
	$(call hermon-has,COUNTER_SIZE,OBJ_SIZE.rdma_counter,rdma/ib_verbs.h) \
	$(call hermon-has,CREATE_CQ_UDATA,\*create_cq..struct ib_cq[^;]*ib_udata,rdma/ib_verbs.h) \
	$(call hermon-has,DEVLINK_DRIVER_NAME,devlink_info_driver_name_put,net/devlink.h) \
	$(call hermon-has,DEVLINK_FEATURES,devlink_set_features,net/devlink.h) \
	$(call hermon-has,DEVLINK_GRACE_IN_OPS,default_graceful_period,net/devlink.h) \
	$(call hermon-has,DEVLINK_PORT_OPS,struct devlink_port_ops,net/devlink.h) \
	$(call hermon-has,DEVL_PARAMS,devl_param_driverinit_value_get,net/devlink.h) \
	$(call hermon-has,DEVLINK_VALUE_COPY,devlink_param_value init_val,net/devlink.h) \
	$(call hermon-has,DIM_SAMPLE_COPY,struct dim_sample end_sample,linux/dim.h) \
	$(call hermon-has,DMAH,struct ib_dmah,rdma/ib_verbs.h) \
	$(call hermon-has,ETHTOOL_PUTS,ethtool_puts,linux/ethtool.h) \
	$(call hermon-has,HWTSTAMP_OPS,ndo_hwtstamp_get,linux/netdevice.h) \
	$(call hermon-has,KERNEL_TS_INFO,kernel_ethtool_ts_info,linux/ethtool.h) \
	$(call hermon-has,KUNIT_EXPORT,EXPORT_SYMBOL_IF_KUNIT,kunit/visibility.h) \
	$(call hermon-has,NAPI_CONFIG,netif_napi_add_config,linux/netdevice.h) \
	$(call hermon-has,PAGE_POOL_HELPERS,page_pool_dev_alloc_frag,net/page_pool/helpers.h) \
	$(call hermon-has,PRE_DESTROY_CQ,pre_destroy_cq,rdma/ib_verbs.h) \
	$(call hermon-has,QUEUE_NAPI,netif_queue_set_napi,linux/netdevice.h) \
	$(call hermon-has,QUEUE_STATS,netdev_stat_ops,net/netdev_queues.h) \
	$(call hermon-has,RDMA_ITER,rdma_umem_for_each,rdma/iter.h) \
	$(call hermon-has,REPORT_PORT_EVENT,report_port_event,rdma/ib_verbs.h) \
	$(call hermon-has,RESIZE_USER_CQ,resize_user_cq,rdma/ib_verbs.h) \
	$(call hermon-has,RXFH_PARAM,ethtool_rxfh_param,linux/ethtool.h) \
	$(call hermon-has,RX_RING_COUNT,get_rx_ring_count,linux/ethtool.h) \
	$(call hermon-has,UMEM_GET_VA,ib_umem_get_va,rdma/ib_umem.h) \
	$(call hermon-has,VM_FLAGS_CLEAR,vm_flags_clear,linux/mm.h) \
	$(call hermon-has,XDP_FEATURES,xdp_features_t,linux/netdevice.h) \
	$(call hermon-has,XDP_HINTS,xdp_rss_hash_type,net/xdp.h) \
	$(call hermon-has,XDP_NAPI_ID,unsigned int napi_id;,net/xdp.h) \
	$(call hermon-has,XDP_RELEASE_FRAME,xdp_release_frame,net/xdp.h) \
	$(call hermon-has,XDP_TAG_HINT,xmo_rx_vlan_tag,net/xdp.h) \
	$(call hermon-has,XSK_DESCS_LIMIT,tx_descs_nentries,net/xsk_buff_pool.h) \
	$(call hermon-has,XSK_NEED_SYNC,bool dma_need_sync,net/xsk_buff_pool.h) \
	$(call hermon-has,XSK_SYNC_POOL,for_cpu[^;]{22} struct xsk,net/xdp_sock_drv.h) \
	$(call hermon-has,ZAP_SPECIAL,zap_special_vma_range,linux/mm.h)
subdir-ccflags-y += $(hermon-features)

obj-$(CONFIG_INFINIBAND_HERMON_KUNIT_TEST) += tests/unit/

# The lab also builds the modules that tests load.
obj-$(HERMON_LAB) += tests/verbs/kernel/
ifeq ($(HERMON_LAB)$(CONFIG_KUNIT),yy)
obj-y += tests/unit/
endif
GCOV_PROFILE := $(HERMON_LAB)
