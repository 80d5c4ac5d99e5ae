//! The graphics card: finding it, giving it work, and turning its failures into errors.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use pollster::block_on;
use wgpu::{BufferUsages, DeviceType, ErrorFilter};

use crate::basics::{Error, ErrorKind, Result, excerpt};

pub(super) struct Card {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    /// What every kernel that steps is bound to: a slab's description, three slabs to read, and one to write.
    pub step_bindings: wgpu::BindGroupLayout,
    /// It is compiled when first needed.
    pub counter: OnceLock<wgpu::ComputePipeline>,
    /// Why the device was lost, once it is.
    loss: Arc<OnceLock<String>>,
    /// The process that opened it.
    process: u32,
}

impl Card {
    /// The one that the whole process uses. After a loss it is opened again.
    pub fn shared() -> Result<Arc<Self>> {
        static PROCESS: OnceLock<u32> = OnceLock::new();
        static OPEN: Mutex<Option<Arc<Card>>> = Mutex::new(None);
        if *PROCESS.get_or_init(std::process::id) != std::process::id() {
            return Err(forked());
        }
        let mut open = OPEN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        match open.as_ref().filter(|card| card.loss.get().is_none()) {
            Some(card) => Ok(card.clone()),
            None => Ok(open.insert(Self::open()?.into()).clone()),
        }
    }

    pub fn open() -> Result<Self> {
        let adapter = best_adapter()?;
        let info = adapter.get_info();
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: adapter.limits(),
            ..Default::default()
        });
        let (device, queue) = block_on(request)
            .map_err(|error| Error::unsupported(format!("{} could not be opened: {error}", info.name)))?;

        let loss = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (loss.clone(), loss.clone());
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| if message.is_empty() { format!("{reason:?}") } else { message });
        });
        // Left to itself, wgpu panics at an error that no scope has caught.
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(in_a_line(&error))));

        let storage = |read_only| wgpu::BufferBindingType::Storage { read_only };
        let kinds =
            [wgpu::BufferBindingType::Uniform, storage(true), storage(true), storage(true), storage(false)];
        let entries = Vec::from_iter((0..).zip(kinds).map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        }));
        let step_bindings = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        Ok(Self {
            device,
            queue,
            info,
            step_bindings,
            counter: OnceLock::new(),
            loss,
            process: std::process::id(),
        })
    }

    /// Whether it is no card at all, but a driver that runs shaders on the CPU.
    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// Whether its buffers take the computer's own memory.
    pub fn shares_memory(&self) -> bool {
        self.is_software() || self.info.device_type == DeviceType::IntegratedGpu
    }

    pub fn has_subgroups(&self) -> bool {
        self.device.features().contains(wgpu::Features::SUBGROUP) && self.info.subgroup_min_size >= 4
    }

    pub fn largest_buffer(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    /// Makes some `calls` to the device. They never fail by themselves: wgpu reports their errors to a *scope*.
    pub fn checked<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        self.check_alive()?;
        let filters = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = calls();
        let errors = Vec::from_iter(scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())));
        self.check_alive()?;
        match errors.first() {
            None => Ok(result),
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Error::new(
                ErrorKind::OutOfMemory,
                format!("the work does not fit in the free memory of {self}"),
            )),
            Some(error) => Err(Error::unsupported(format!("{self} refused the work: {}", in_a_line(error)))),
        }
    }

    pub fn check_alive(&self) -> Result<()> {
        if self.process != std::process::id() {
            return Err(forked());
        }
        self.loss.get().map_or(Ok(()), |cause| Err(self.lose(cause)))
    }

    /// Gives the device up, and gives the error that says so.
    pub fn lose(&self, cause: impl fmt::Display) -> Error {
        let cause = self.loss.get_or_init(|| cause.to_string());
        Error::new(ErrorKind::DeviceLost, format!("{self} was lost, with the cells on it: {cause}"))
    }

    /// Has the card do what `record` records, and waits until it has.
    pub fn run(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        self.checked(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()]);
        })?;
        self.wait()
    }

    fn wait(&self) -> Result<()> {
        // `Device::poll` panics if the device is lost. The layer under it gives an error.
        let core = self.device.as_core().expect("every native back end has a core");
        core.poll(wgpu::wgt::PollType::wait_indefinitely()).map_err(|error| self.lose(error))?;
        self.check_alive()
    }

    /// Its bytes are 0.
    pub fn buffer(&self, words: usize, usage: BufferUsages) -> Result<wgpu::Buffer> {
        let size = 4 * words as u64;
        self.checked(|| {
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        })
    }

    pub fn write(&self, buffer: &wgpu::Buffer, start: usize, words: &[u32]) -> Result<()> {
        self.run(|_| self.queue.write_buffer(buffer, 4 * start as u64, bytemuck::cast_slice(words)))
    }

    pub fn read(&self, buffer: &wgpu::Buffer, start: usize, words: usize) -> Result<Vec<u32>> {
        let staging = self.buffer(words, BufferUsages::COPY_DST | BufferUsages::MAP_READ)?;
        let (sender, mapped) = mpsc::channel();
        self.run(|encoder| {
            encoder.copy_buffer_to_buffer(buffer, 4 * start as u64, &staging, 0, staging.size());
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |outcome| {
                _ = sender.send(outcome)
            });
        })?;
        mapped.recv().map_err(|error| self.lose(error))?.map_err(|error| self.lose(error))?;
        let (bytes, mut copy) =
            (staging.get_mapped_range(..).map_err(|error| self.lose(error))?, vec![0; words]);
        bytemuck::cast_slice_mut(&mut copy).copy_from_slice(&bytes);
        Ok(copy)
    }

    /// Binds the `buffers` in order.
    pub fn bind(&self, layout: &wgpu::BindGroupLayout, buffers: &[&wgpu::Buffer]) -> Result<wgpu::BindGroup> {
        let entries =
            Vec::from_iter((0..).zip(buffers).map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            }));
        self.checked(|| {
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            })
        })
    }

    /// Compiles a shader. With no `bindings`, it takes those that its `source` uses.
    pub fn compile(
        &self,
        source: &str,
        bindings: Option<&wgpu::BindGroupLayout>,
    ) -> Result<wgpu::ComputePipeline> {
        self.checked(|| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            let layout = bindings.map(|bindings| {
                let bind_group_layouts = &[Some(bindings)];
                self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    bind_group_layouts,
                    ..Default::default()
                })
            });
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: layout.as_ref(),
                module: &self
                    .device
                    .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        })
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_software() { ", in software" } else { "" };
        write!(f, "{} [{}{kind}]", self.info.name, self.info.backend)
    }
}

/// Launches at least so many workgroups. One side of a launch is limited, so many of them make a rectangle.
pub(super) fn dispatch(pass: &mut wgpu::ComputePass<'_>, workgroups: usize) {
    let rows = workgroups.div_ceil(65_535);
    pass.dispatch_workgroups(workgroups.div_ceil(rows) as u32, rows as u32, 1);
}

/// The likeliest to be fast, of those whose name has `RPENTO_GPU` in it.
fn best_adapter() -> Result<wgpu::Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        // A driver that is asked for more than it has may page the buffers out, which is far slower than the CPU.
        memory_budget_thresholds: wgpu::MemoryBudgetThresholds {
            for_resource_creation: Some(97),
            for_device_loss: None,
        },
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let wanted = std::env::var("RPENTO_GPU").unwrap_or_default();
    let names = Vec::from_iter(adapters.iter().map(|adapter| adapter.get_info().name)).join("; ");
    let is_wanted =
        |adapter: &wgpu::Adapter| adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase());
    let rank = |adapter: &wgpu::Adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    adapters.into_iter().filter(is_wanted).min_by_key(rank).ok_or_else(|| {
        Error::unsupported(if names.is_empty() {
            "no GPU was found; it needs a driver for Vulkan, Metal or Direct3D 12".into()
        } else {
            format!("RPENTO_GPU is '{}', and the adapters are: {names}", excerpt(&wanted))
        })
    })
}

/// A driver's threads do not come along into a child, which would wait for them for ever.
fn forked() -> Error {
    Error::unsupported(
        "the GPU was opened before this process was forked; start workers by spawning them instead",
    )
}

fn in_a_line(error: &wgpu::Error) -> String {
    Vec::from_iter(error.to_string().split_whitespace()).join(" ")
}
